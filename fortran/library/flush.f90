! Output that was redirected to a file waits in Fortran's own buffers, which C cannot reach.
subroutine minimpi_flush_output() bind(C)
  use, intrinsic :: iso_fortran_env, only: error_unit, output_unit
  implicit none
  integer :: ignored

  flush (output_unit, iostat=ignored)
  flush (error_unit, iostat=ignored)
end subroutine
