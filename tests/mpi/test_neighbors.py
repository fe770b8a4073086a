"""The neighborhood collectives."""

import harness
from mpi_case import NEIGHBORHOOD, MpiCase, components, settings

FORMS = {"blocking": "{}", "nonblocking": "i{}", "init": "{}_init"}
EVERY_FORM = " ".join(f"form={form} neighbors" for form in FORMS)


class Neighbors(MpiCase):
    def assert_all_forms(self, result, component):
        for name in FORMS.values():
            self.assert_served(result, component, NEIGHBORHOOD, name)

    def test_on_one_node(self):
        for ranks in (1, 2, 4):
            with self.subTest(ranks=ranks):
                self.assert_all_forms(self.served(ranks, EVERY_FORM), "shm")

    def test_across_nodes(self):
        for ranks, nodes in ((4, harness.fake_nodes(2)), (3, harness.fake_nodes(2, blocks=False))):
            with self.subTest(ranks=ranks):
                self.assert_all_forms(self.served(ranks, f"threads=multiple bytes=70000 {EVERY_FORM}", env=nodes), "hier")

    def test_by_messages(self):
        result = self.served(2, f"threads=multiple bytes=70000 {EVERY_FORM}", rules=["collective: all, component: p2p"])
        self.assert_all_forms(result, "p2p")

    def test_the_host_agrees_with_the_reference(self):
        self.host(2, "types=plain neighbors_in_line")

    def test_checked_and_verified(self):
        result = self.served(2, "neighbors_in_line form=nonblocking neighbors_in_line", env=settings(check=1, verify=1))
        self.assert_served(result, "shm", NEIGHBORHOOD)
        self.served(2, "types=plain neighbors_in_ring", env=settings(verify=1))

    def test_a_block_that_is_too_long(self):
        self.served(4, "neighbor_mistakes")
        checked = self.served(2, "neighbor_mistakes", env=settings(check=1))
        self.assertIn("rank 0 sends blocks of [16, 16] bytes to rank 1, which expects [8, 8]", checked.stderr)

    def test_rules_for_all_collectives(self):
        result = self.served(2, "types=plain neighbors_in_line", rules=["collective: all, component: native"])
        self.assertEqual(components(result), {"native"})
