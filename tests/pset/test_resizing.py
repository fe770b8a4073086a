"""The Dyn_PSets interface, on the pool."""

import json
import re
import unittest

import harness
import toolchain
from pset_case import HEAT, PROBE, PSET_RUN, Case, events, heat_checksum, lives


@harness.needs_default_mpi
class Heat(Case):
    def test_without_pset_run_the_size_is_fixed(self):
        result = self.expect([harness.MPIEXEC, "-n", 2, HEAT, 13, 24, 4])
        self.assertEqual(result.stdout.splitlines(), [heat_checksum(13, 24)])

    def test_result_is_the_same_through_many_sizes(self):
        self.assertIn("back end pool (as asked); ranks 2, max 6, spares 6", self.check_heat(2, [4, 3, 6, 1, 2]).stderr)

    def test_fake_nodes_and_removal_of_rank_0(self):
        self.check_heat(1, [2, "2:0", "1:0"], env=harness.fake_nodes(2, blocks=False))


class Changes(Case):
    def test_replacing_rank_0_runs_the_callbacks_in_order(self):
        result = self.probe("-n 2 --name j --resize 2,2:0", "calls=3", "nb=1")
        end = "end dyn_psets://j/1 finalized"
        self.assertCountEqual(
            lives(result.stdout).values(),
            [
                ["started 0/2", "shr_send 0/2 +0 -1 me", "call 2: -1/0 terminate", "end dyn_psets://j/1"],
                ["started 1/2", "shr_recv 1/2 +0 -1", "exp_send 0/2 +1 -1", "call 2: 0/2", end],
                ["exp_recv 1/2 +1 -1 me", "joined 1/2", end],
            ],
        )
        self.assertIn("2 -> 2 (+1 -1): step 2 of --resize", result.stderr)

    def test_a_joiner_knows_whom_it_replaces(self):
        output = self.probe("-n 2 --resize 2:1", "calls=1", "sub=1").stdout
        self.assertIn(["exp_recv 1/2 +1 -1 me", "removed 1"], [life[:2] for life in lives(output).values()])

    def test_a_spawned_joiner_knows_whom_it_replaces(self):
        loopback = {"OMPI_MCA_btl": "self,vader,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
        words = ("-n", 2, "--resize", "2:0,2:1", "--", PROBE, "calls=2", "again=1", "variable=a.b-c")
        result = self.pset_run(*words, env={**loopback, "a.b-c": "kept"})
        if "back end spawn" not in result.stderr:
            self.skipTest("this MPI cannot spawn")
        self.assertEqual(events(result.stdout, ("exp_recv", "cancelled")), ["cancelled"] * 2 + ["exp_recv 1/2 +1 -1 me"] * 2)
        self.assertEqual(events(result.stdout, "variable"), ["variable kept"] * 4)

    def test_thirty_resizes_leak_nothing(self):
        self.check_no_leak(30)

    def test_replacements_leak_nothing_where_the_program_frees_its_communicators(self):
        result = self.probe("-n 2 --resize 2:1,2:1", "calls=2", "keep=1", "resources=1", "handler=1")
        first, last = events(result.stdout, "resources")
        self.assertEqual(first, last)
        self.assertEqual(events(result.stdout, "errors"), ["errors return on 0", "errors return on 1"])

    def test_program_may_own_mpi_and_its_communicators(self):
        trace = self.folder / "trace"
        result = self.probe("-n 1 --name j --resize 2,1", "calls=2", "own=1", "keep=1", f"trace={trace}")
        self.assertEqual(len(events(result.stdout, "freed")), 3)
        self.assertEqual(events(result.stdout, "end"), ["end dyn_psets://j/2"] * 2)
        self.assertIn("1 -> 2, now rank 0 of dyn_psets://j/1", trace.read_text())

    def test_expansion_is_cancelled_if_the_job_ends_first(self):
        result = self.probe("-n 1 --spares 2", "own=1", "init:mpi_num_procs_add=1")
        self.assertCountEqual(lives(result.stdout).values(), [["started 0/1", "end mpi://WORLD"], ["cancelled", "end "]])
        self.assertIn("1 -> 2 cancelled", result.stderr)

    def test_unused_spares_leave_the_rest_running(self):
        self.check_spares_leave_quietly(PROBE)

    def test_only_col_update_withdraws_a_grant(self):
        words = ("own=1", "calls=1", "init:mpi_num_procs_add=1", "info:mpi_num_procs_max=1")
        self.assertEqual(events(self.probe("-n 1 --max 2", *words).stdout, "joined"), ["joined 1/2"])
        result = self.probe("-n 1 --max 2", *words, "col_update=1")
        self.assertEqual(list(lives(result.stdout).values()), [["started 0/1", "end mpi://WORLD"]])
        self.assertIn("withdrawn", result.stderr)

    def test_models_grow_a_job_to_its_bound(self):
        generator = "info:output_space_generator=partial(output_space_generator_replace, num_max=2)"
        result = self.probe("-n 1 --max 3", "calls=3", "info:model=DefaultReplaceModel()", generator)
        self.assertEqual(events(result.stdout, "call"), ["call 1: 0/2"])
        self.assertIn("1 -> 2: speedup 1 -> 1.98 by AmdahlPsetModel", result.stderr)

    def test_collectives_are_served_after_a_resize(self):
        self.check_served()


class Returning(Case):
    GAVE_UP = "have not returned within 10 s"

    def check_breathing(self, small, cycles, samples):
        """Gives each process's figures, from the first sample, which is in the first cycle."""
        sizes = ",".join([f"{2 * small},{small}"] * cycles)
        words = (f"calls={2 * cycles}", "again=1", f"memory={2 * (cycles - 1) // samples}")
        output = self.probe(f"-q -n {small} --spares {small} --resize {sizes}", *words, timeout=550).stdout
        self.assertEqual(len(lives(output)), 2 * small)
        self.assertEqual((len(events(output, "joined")), len(events(output, "cancelled"))), (small * cycles, small))
        for life in lives(output).values():
            _, settled, *_, last = [[int(word) for word in line.split()[1:]] for line in life if line.startswith("memory")]
            heap_bytes, resident_kb, descriptors, mappings = (after - before for before, after in zip(settled, last))
            self.assertLess(heap_bytes, 32768, life[-9:])
            self.assertLess(resident_kb, 2048, life[-9:])
            self.assertEqual(descriptors, 0)
            self.assertLess(mappings, 3)

    def test_a_pool_of_four_breathes(self):
        self.check_breathing(2, 7, 2)

    @unittest.skipUnless(harness.SLOW or harness.IS_OPEN_MPI, "set TEST_SLOW=1: four ranks crawl where the MPI never yields")
    def test_a_pool_of_four_breathes_a_thousand_times_with_flat_memory(self):
        self.check_breathing(2, 1000, 9)

    def test_two_processes_replace_each_other_and_the_job_waits_for_their_return(self):
        words = ("calls=4", "again=1", "own=1", "dawdle=100", "col_update=1", "info:priority=2")
        result = self.probe("-n 1 --spares 1 --resize 2,1:0,2,1:0", *words)
        changes = [[line for line in life if line.startswith(("call", "joined", "cancelled"))] for life in lives(result.stdout).values()]
        self.assertCountEqual(
            changes,
            [
                ["call 1: 0/2", "call 2: -1/0 terminate", "joined 1/2", "call 4: 0/1"],
                ["joined 1/2", "call 2: 0/1", "call 3: 0/2", "call 4: -1/0 terminate", "cancelled"],
            ],
        )

    def test_a_process_that_does_not_return_is_not_waited_for(self):
        result = self.probe("-n 1 --spares 1 --resize 2,1,2", "calls=3")
        self.assertIn("1 -> 2 refused: too few spares: 1 needed, 0 left", result.stderr)
        self.assertNotIn(self.GAVE_UP, result.stderr)

    @harness.slow
    def test_the_wait_for_a_process_that_works_on_has_a_limit(self):
        log = self.probe("-n 2 --spares 0 --resize 1,2", "calls=2", f"note={self.stop}").stderr
        self.assertRegex(log, f"{self.GAVE_UP}.*\n.*1 -> 2 refused")

    def test_adapt_nb_leaves_a_step_pending_until_the_process_is_back(self):
        """The process returns only after the other's fifth call."""
        words = ("nb=1", "calls=2000000000", "again=1", f"note={self.stop}", "note_at=5", "up_to=2")
        result = self.probe("-n 2 --spares 0 --resize 1,2", *words, timeout=60)
        self.assertEqual(events(result.stdout, "joined"), ["joined 1/2"])
        self.assertEqual(result.stderr.count("the next step of --resize waits"), 1)
        self.assertNotIn(self.GAVE_UP, result.stderr)

    def test_a_process_that_has_left_may_wait_for_what_another_does_after_finalizing(self):
        result = self.probe("-n 2 --resize 1", "calls=1", f"note={self.stop}", timeout=60)
        self.assertEqual(len(events(result.stdout, "end")), 2)
        self.assertEqual(len(re.findall(r"held up by .*\(process 1\).*--mca pset_return 0", result.stderr)), 1)

    def test_quick_exit_ends_mpi_too(self):
        self.assertEqual(len(events(self.probe("-n 2 --resize 1", "calls=1", "leave=quick_exit").stdout, "end")), 2)

    def test_an_exit_without_handlers_is_told_of_the_setting_that_allows_it(self):
        words = ("-n", 2, "--name", "j", "--resize", 1, "--", PROBE, "calls=1", "leave=_exit", "again=1")
        result = harness.run([PSET_RUN, *self.options, *words[:-1]], env=self.env)
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "ended without finalizing.*_exit.*--mca pset_return 0")
        output = self.pset_run(*self.options, "--mca", "pset_return", 0, *words).stdout
        self.assertEqual(events(output, ("end", "cancelled")), ["cancelled"] + ["end dyn_psets://j/1 finalized"] * 2)

    def test_a_process_that_ends_mpi_at_its_exit_counts_in_the_report(self):
        report = self.folder / "report.json"
        self.probe("-n 2 --resize 1", "calls=1", env={"COLLTOOL_REPORT_FILE": report})
        calls = json.loads(report.read_text())["calls"]
        self.assertEqual([call["count"] for call in calls if (call["collective"], call["ranks"]) == ("allreduce", 2)], [1])

    def test_after_the_end_of_the_job_every_process_gets_null(self):
        output = self.probe("-n 2 --resize 1", "calls=1", "again=always").stdout
        self.assertEqual([life[-2:] for life in lives(output).values()], [["cancelled", "end dyn_psets://pset_probe/1 finalized"]] * 2)

    @harness.needs_default_mpi
    def test_the_heat_example_returns(self):
        self.options += ("--spares", 1)
        self.check_heat(1, [2, "1:0", 2, 1, 2])


class LateRanks(Case):
    """The late rank makes no call until the other has made 50, so a call that waits for it never ends."""

    def test_adapt_nb_waits_for_no_rank_and_all_change_in_one_call(self):
        for late in (0, 1):
            with self.subTest(late):
                words = ("own=1", "nb=1", "calls=2000000000", f"late={late}", "lead=50", "init:mpi_num_procs_sub=1")
                stayer, leaver = sorted(events(self.probe("-n 2 --max 2", *words, timeout=60).stdout, "call"), key=len)
                self.assertEqual(stayer.replace("0/1", "-1/0 terminate"), leaver)
                self.assertGreater(int(stayer.split()[1][:-1]), 50)

    def test_bad_info_reaches_every_rank(self):
        words = ("own=1", "nb=1", "calls=2000000000", "late=1", "lead=50", "init:priority=high")
        self.assertEqual(events(self.probe("-n 2 --max 2", *words, timeout=60).stdout, "error"), ["error info on 0", "error info on 1"])


class Sessions(Case):
    def setUp(self):
        super().setUp()
        if not toolchain.mpi_has("MPI_Session_init") or harness.IS_INTEL_MPI:
            self.skipTest("needs an MPI with Sessions that start no world")

    def test_a_session_may_come_first_also_in_a_spare_that_is_never_needed(self):
        output = self.probe("-n 1 --spares 2 --resize 2,1", "session=1", "calls=2").stdout
        self.assertEqual([event.split()[0] for event in events(output, ("joined", "end"))], ["end", "end", "joined"])

    def test_a_spawned_process_starts_the_world_before_its_session(self):
        """The process is only told that it was spawned, so dyn_pset_init then misses its parent."""
        words = ("-n", 1, "--max", 1, "--", "env", "COLLTOOL_PSET_SPAWNED=1", PROBE, "session=1", "started=1", "own=1")
        result = harness.run([PSET_RUN, *self.options, "--launcher", harness.MPIEXEC, *words], env=self.env)
        self.assertIn("call MPI_Init before MPI_Session_init", result.stderr)
        self.assertEqual(events(result.stdout, "MPI is"), ["MPI is started"])


class Faults(Case):
    def test_refused_grow_leaves_the_job_running(self):
        result = self.probe("-n 1 --spares 0 --resize 2", "calls=2")
        self.assertEqual(list(lives(result.stdout).values()), [["started 0/1", "end mpi://WORLD finalized"]])
        self.assertIn("1 -> 2 refused: too few spares: 1 needed, 0 left", result.stderr)

    def test_failing_shrink_callback_is_an_error_on_every_rank(self):
        result = self.probe("-n 2 --resize 1", "calls=2", "fail=shr_send")
        self.assertEqual(events(result.stdout, "error"), ["error other on 0", "error other on 1"])
        self.assertEqual(events(result.stdout, "call"), [])
        self.assertIn("stays at 2: the shrink callback failed on rank 1", result.stderr)

    def test_failing_expand_callback_cancels_the_expansion(self):
        result = self.probe("-n 1 --resize 2", "calls=2", "fail=exp_recv")
        self.assertCountEqual(
            lives(result.stdout).values(),
            [
                ["started 0/1", "exp_send 0/2 +1 -0", "error other on 0", "end mpi://WORLD finalized"],
                ["exp_recv 1/2 +1 -0 me", "cancelled", "end  finalized"],
            ],
        )

    def test_callbacks_that_disagree_on_a_redistribution_fail_and_do_not_hang(self):
        for fault, cause in (
            ("skip=exp_send", "failed on rank 0, which left out a dyn_pset_redistribute"),
            ("no_total=exp_recv", "the ranks give totals from 0 to 1001"),
        ):
            with self.subTest(fault):
                result = self.probe("-n 1 --resize 2", "calls=2", fault)
                self.assertEqual(events(result.stdout, ("cancelled", "error")), ["cancelled", "error other on 0"])
                self.assertIn(cause, result.stderr)

    def test_bad_info_is_an_error_on_every_rank(self):
        result = self.probe("-n 2 --max 2 -q", "calls=2", "info:mpi_num_procs_sub=two")
        self.assertEqual(events(result.stdout, "error"), ["error info on 0", "error info on 1"])
        self.assertRegex(result.stderr, r"^pset-run: .* error: info key 'mpi_num_procs_sub': 'two' is no whole .*\n$")

    def test_a_job_that_asks_for_nothing_is_told_why_it_stays(self):
        log = self.probe("-n 1 --max 2", "calls=3", "info:mpi_num_proc_add=1").stderr
        self.assertEqual(log.count("warning: info key 'mpi_num_proc_add' is unknown, and ignored; did you mean 'mpi_num_procs_add'?"), 1)
        self.assertEqual(log.count("stays at 1: it may grow to 2, but has no model"), 1)

    def test_misuse_is_reported(self):
        result = self.expect([PROBE, "misuse=1"])
        self.assertEqual(events(result.stdout, "misuse"), ["misuse 1 1 1"])
        self.assertIn("'garbage' is neither garbage_collection nor col_update", result.stderr)
