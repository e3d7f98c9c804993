"""The flags of both dialects, and what a bad one is told."""

import os
import platform

from scenario import MPIEXEC, Scenario, mpiexec, program, run

SAY_PLACE = ["sh", "-c", "echo $PMI_RANK/$PMI_SIZE"]


class CommandLine(Scenario):
    def lines(self, *arguments, **options):
        return sorted(self.succeeds(mpiexec(*arguments, **options)).splitlines())

    def refuses(self, arguments, code, *phrases):
        result = mpiexec(*arguments)
        self.fails(result, code, *phrases)
        self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1), result.stderr)

    def test_ways_to_ask_for_two_ranks(self):
        for flags in (
            "-n 2",
            "-np 2",
            "--np=2",
            "-n2",
            "-c 2 --",
            "-ppn 2",
            "-ppn 2 -host localhost:8",
            "--map-by ppr:2:node",
            "--map-by PPR:2:NODE:OVERSUBSCRIBE",
            "-H me@localhost,::1",
            "-H [::1]:2",
            "--oversubscribe --allow-run-as-root --mca btl self,vader -n 2",
            "--map-by :OVERSUBSCRIBE --bind-to none -np 2",
            "-n 2 -ppn 1 -genvall -launcher fork",
            "-host localhost:2",
            "-H localhost,127.0.0.1",
            f"-n 2 -hosts {platform.node().upper()}",
        ):
            with self.subTest(flags):
                self.assertEqual(self.lines(*flags.split(), *SAY_PLACE), ["0/2", "1/2"])

    def test_arguments_belong_to_the_program(self):
        words = ["-n", "3", "--help", "two words", "", "--"]
        result = mpiexec("printf", "<%s>", *words)
        self.assertEqual(self.succeeds(result), "".join(f"<{word}>" for word in words))

    def test_several_programs_share_a_world(self):
        size = [program("endings"), "size"]
        self.assertEqual(self.lines("-n", 2, *size, ":", *size), ["a world of 3"] * 3)

    def test_variables(self):
        say = ["sh", "-c", "echo $PMI_RANK $A $B $C $D"]
        first = ["-x", "A=a=1", "-genv", "B", "b", "-x", "D", "-env", "C", "c", *say]
        lines = self.lines(*first, ":", "-env", "C=other", *say, env={"D": "d"})
        self.assertEqual(lines, ["0 a=1 b c d", "1 a=1 b other d"])

    def test_working_directory(self):
        folder = self.folder().resolve()
        lines = self.lines("-wdir", folder, "pwd", ":", "pwd", cwd="/")
        self.assertEqual(lines, ["/", str(folder)])

    def test_a_program_in_this_directory_needs_no_dot(self):
        self.assertEqual(self.lines("endings", "size", cwd=program(".")), ["a world of 1"])

    def test_binding(self):
        cores = os.sched_getaffinity(0)
        say = ["python3", "-c", "import os; print(os.sched_getaffinity(0))"]
        ranks = min(len(cores), 4)
        bound = set(self.lines("-n", ranks, "--bind-to", "core", *say))
        self.assertEqual(len(bound), ranks)
        self.assertLessEqual(bound, {str({core}) for core in cores})
        self.assertEqual(self.lines(*say), [str(cores)])

    def test_ranks_for_each_part_of_the_machine(self):
        one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
        for unit in "hwthread", "core", "package", "socket:PE=1":
            result = run(*one_core, MPIEXEC, "--map-by", f"ppr:3:{unit}", "echo")
            self.assertEqual(self.succeeds(result), "\n" * 3)
        threads = len(os.sched_getaffinity(0))
        self.assertEqual(len(self.lines("--map-by", "ppr:2:hwthread", "echo")), 2 * threads)

    def test_a_program_that_names_a_variable_again_gets_its_own_value(self):
        say = ["sh", "-c", "echo $PMI_RANK $A"]
        programs = [*say, ":", "-x", "A=1", *say, ":", "-x", "A=2", *say, ":", "-x", "A", *say]
        lines = self.lines(*programs, ":", *say, env={"A": "outer"})
        self.assertEqual(lines, ["0 1", "1 1", "2 2", "3 outer", "4 1"])

    def test_a_program_that_is_called_strict(self):
        folder = self.folder()
        (folder / "strict").symlink_to("/bin/echo")
        self.assertEqual(self.lines("--check", "strict", "hello", cwd=folder), ["hello"])

    def test_another_host(self):
        self.refuses(["-host", "localhost,node7.invalid", "true"], 2, "node7", "cluster.md")

    def test_bad_flags(self):
        for flags, phrase in {
            "--timout 3 true": "did you mean '--timeout'",
            "--tag true": "did you mean '--tag-output'",
            "--NP 3 true": "did you mean '-np'",
            "-n 0 true": "'0'",
            "-n four true": "'four'",
            "-n": "must be followed by N",
            "-n 2": "no program",
            "true :": "no program",
            "--timeout soon true": "'soon'",
            "--check=all true": "--check=strict",
            "--bind-to me true": "core or none",
            "-n 3 --gdb 2-1 true": "it must ascend",
            "-n 2 --gdb 2 true": "from 0 to 1",
            "--seed -1 true": "'-1'",
            "--trace run.txt true": ".html or .json",
            "-wdir /nowhere true": "/nowhere",
            "-f /nowhere true": "/nowhere",
            "--check strict true": "--check=strict",
            "--map-by ppr:2:rack true": "ppr:N:UNIT",
            "--map-by ppr:node true": "ppr:N:UNIT",
            "-host localhost:many true": "'many'",
            "--stdin all true": "one rank, or none",
            "-n 2 --stdin 2 true": "from 0 to 1",
            "-n 2 --stdin 1 --gdb 0 true": "cannot go with --gdb",
        }.items():
            with self.subTest(flags):
                self.refuses(flags.split(), 2, phrase)

    def test_programs_that_cannot_run(self):
        script = self.folder() / "script"
        script.write_text("#!/nowhere/sh\n")
        self.refuses(["-n", 4, "no-such-program"], 127, "no-such-program")
        self.refuses(["-n", 4, script], 126, "not executable")
        self.refuses(["-n", 4, script.parent], 126, "directory")
        script.chmod(0o755)
        self.refuses(["-n", 4, script], 127, "interpreter")

    def test_help_and_version(self):
        self.assertIn("--explore N", self.succeeds(mpiexec("--help")))
        self.assertRegex(self.succeeds(mpiexec("--version")), r"minimpi\) \d+\.\d+")

    def test_under_a_foreign_launcher(self):
        for size in "PMI_SIZE", "OMPI_COMM_WORLD_SIZE":
            result = run(program("endings"), "size", env={size: "4"})
            self.fails(result, 0, "4 separate worlds of one")
        self.assertEqual(run(program("endings"), "size").stderr, "")
