"""Calls MPI as mpi4py does: from Python, finalizing when the interpreter is gone."""

import ctypes
import sys
import time

mpi = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
WORLD, INT = ctypes.c_void_p(0x101), ctypes.c_void_p(0x209)
rank = ctypes.c_int()


def receive():
    mpi.MPI_Recv(ctypes.byref(rank), 1, INT, 1, 0, WORLD, None)  # the receive


def barrier():
    mpi.MPI_Barrier(WORLD)  # the barrier


def look_up():
    return {}["missing"]  # the mistake


def dawdle():
    time.sleep(1000)  # the sleep


mpi.MPI_Init(None, None)
ctypes.pythonapi.Py_AtExit(mpi.MPI_Finalize)
mpi.MPI_Comm_rank(WORLD, ctypes.byref(rank))
if sys.argv[2] == "barriers":
    barrier()  # the first
    barrier()  # the second
elif rank.value == 0:
    receive()  # the caller
elif sys.argv[2] == "raises":
    look_up()
elif sys.argv[2] == "sleeps":
    dawdle()
