"""Calls MPI as mpi4py does: from Python, finalizing when the interpreter is gone."""

import ctypes
import os
import sys
import time

mpi = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
WORLD, INT = ctypes.c_void_p(0x101), ctypes.c_void_p(0x209)
rank = ctypes.c_int()


def receive():
    mpi.MPI_Recv(ctypes.byref(rank), 1, INT, 1 - rank.value, 0, WORLD, None)  # the receive


def barrier():
    mpi.MPI_Barrier(WORLD)  # the barrier


def look_up():
    return {}["missing"]  # the mistake


def crash():
    if "finalized" in sys.argv:
        mpi.MPI_Finalize()
    if sys.argv[3] == "abort":
        os.abort()  # the abort
    ctypes.CDLL(None).strlen(None)  # the crash


def dawdle():
    time.sleep(1000)  # the sleep


mpi.MPI_Init(None, None)
ctypes.pythonapi.Py_AtExit(mpi.MPI_Finalize)
mpi.MPI_Comm_rank(WORLD, ctypes.byref(rank))
if sys.argv[2] == "barriers":
    barrier()  # the first
    barrier()  # the second
elif sys.argv[2] == "crashes":
    crash()  # the way to it
elif rank.value == int(sys.argv[2] == "first_raises"):
    receive()  # the caller
elif sys.argv[2] in ("raises", "first_raises"):
    look_up()
elif sys.argv[2] == "sleeps":
    dawdle()
