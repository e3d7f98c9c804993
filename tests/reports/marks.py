"""The programs of this folder, and their marked lines."""

from scenario import program, site

WRAPPED = program("wrapped")


def at(mark):
    return site("reports/wrapped.c", f"/* {mark} */")


def within(mark):
    return site("reports/wrappers.c", f"/* {mark} */")


def lines_of(report):
    return [" ".join(line.split()) for line in report.splitlines()]
