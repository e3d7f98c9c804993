"""Binaries move between minimpi and MPICH 5. Set MPICH_PREFIX to where that is installed."""

import os
import unittest
from pathlib import Path

from scenario import EXAMPLES, Scenario, installed, needs_fortran, run, tool

MPICH = Path(os.environ.get("MPICH_PREFIX", ""))
TWO_NODES = ["-launcher", "fork", "-iface", "lo", "-hosts", "127.0.0.1:2,127.0.0.2:2"]
OVER_LOOPBACK = {"UCX_TLS": "self,sm,tcp", "UCX_NET_DEVICES": "lo"}
DESCRIBE = r"""
#include <mpi.h>
#include <stdio.h>
int main(void) {
  char version[MPI_MAX_LIBRARY_VERSION_STRING];
  int length, neighbours;
  MPI_Comm node;
  MPI_Init(NULL, NULL);
  MPI_Get_library_version(version, &length);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &neighbours);
  printf("%.5s, %d on this node\n", version, neighbours);
  return MPI_Finalize();
}
"""


@unittest.skipUnless("MPICH_PREFIX" in os.environ, "needs MPICH_PREFIX")
class Cluster(Scenario):
    def under_mpich(self, executable):
        variables = {"LD_LIBRARY_PATH": str(MPICH / "lib"), **OVER_LOOPBACK}
        return self.succeeds(run(MPICH / "bin/mpiexec", *TWO_NODES, executable, env=variables))

    def describer(self):
        source = self.folder() / "describe.c"
        source.write_text(DESCRIBE)
        return source

    def test_mpich_takes_over_on_two_nodes(self):
        executable = self.compiled("mpicc", self.describer())
        self.assertEqual(self.under_mpich(executable), "MPICH, 2 on this node\n" * 4)

    def prints_the_same(self, executable):
        here = self.succeeds(run(tool("mpiexec"), "-n", 4, executable))
        self.assertEqual(self.under_mpich(executable), here)

    def test_c(self):
        self.prints_the_same(self.compiled("mpicc", EXAMPLES / "heat.c"))

    @needs_fortran
    def test_fortran(self):
        for name in "heat", "in_place":
            self.prints_the_same(self.compiled("mpifort", EXAMPLES / f"{name}.f90"))

    def test_a_binary_from_mpich_runs_here(self):
        executable = self.folder() / "describe"
        flags = [f"-Wl,-rpath-link,{MPICH}/lib", "-Wl,--enable-new-dtags", "-o", executable]
        compiler = MPICH / "bin/mpicc_abi"
        self.succeeds(run(compiler, self.describer(), *flags, env={"MPICH_CC": "cc"}))
        ours = {"LD_LIBRARY_PATH": str(installed() / "lib")}
        output = self.succeeds(run(tool("mpiexec"), "-n", 3, executable, env=ours))
        self.assertEqual(output, "minim, 3 on this node\n" * 3)
