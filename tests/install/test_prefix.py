import re

import harness
import installed
import toolchain


class Prefix(installed.InstalledCase):
    def exports(self, file):
        listing = self.expect(["nm", "-D", "--defined-only", "--extern-only", file]).stdout
        return {line.split()[-1] for line in listing.splitlines()} - {"_init", "_fini"}

    def test_commands(self):
        self.check_commands()

    def test_version_names_the_libraries(self):
        self.assertRegex(self.colltool("--version").stdout, r"^colltool [\d.]+\nMPI: .*MPI.*\d\.\d.*\nhwloc: \d+\.\d+")

    def test_no_file_looks_into_the_build_tree(self):
        files = [*self.prefix.glob("bin/*"), *self.prefix.glob("lib/**/*.so")]
        texts = [self.expect(["readelf", "-d", *files]).stdout]
        texts += [file.read_text() for file in [*self.prefix.glob("lib/cmake/*/*"), *self.prefix.glob("lib/pkgconfig/*")]]
        self.assertIn("[libcolltool.so.0]", texts[0])
        for text in texts:
            for tree in (harness.BUILD, harness.SOURCE, self.prefix.with_name("first")):
                self.assertNotIn(f"{tree}/", text)

    def test_only_public_names_are_exported(self):
        headers = " ".join(file.read_text() for file in self.prefix.glob("include/**/*.h"))
        exported = self.exports(self.prefix / "lib/libcolltool.so")
        private = {f"colltool_private_{name}" for name in ("resolve", "allreduce", "rank")}
        self.assertEqual(exported - set(re.findall(r"\w+", headers)), private)
        for core in self.prefix.glob("lib/colltool/mpi/*.so"):
            self.assertEqual(self.exports(core) - exported, set())
        self.assertEqual(set(re.findall(r"COLLTOOL_API [^(]*?\b((?:colltool|RTOp)_\w+)\(", headers)) - exported, set())
        self.assertEqual(set(re.findall(r"COLLTOOL_RTOP_DATA [\w ]* (RTOp_\w+);", headers)) - exported, set())
        others = {name for name in self.exports(self.prefix / "lib/libcolltool-pmpi.so") if not re.match("p?mpix?_", name.lower())}
        self.assertEqual(others, {"colltool_private_catch_requests"})
        for plugin in self.prefix.glob("lib/colltool/plugins/*.so"):
            self.assertEqual(self.exports(plugin), {"colltool_plugin_v1"})

    def test_find_package_from_c(self):
        self.check_sum(self.build_project(installed.CONSUMER, "-DLANGUAGE=C") / "sum")

    def test_find_package_from_cxx(self):
        wrapper = toolchain.MPICC.with_name(toolchain.MPICC.name.replace("mpicc", "mpicxx"))
        same_mpi = [f"-DMPI_CXX_COMPILER={wrapper}"] if harness.IS_OPEN_MPI else []
        self.check_sum(self.build_project(installed.CONSUMER, "-DLANGUAGE=CXX", *same_mpi) / "sum")

    def test_pkg_config(self):
        search = {"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig"}
        options = self.expect(["pkg-config", "--cflags", "--libs", "colltool"], env=search).stdout.split()
        self.expect([toolchain.MPICC, installed.CONSUMER / "sum.c", *options, "-o", self.folder / "sum"])
        self.check_sum(self.folder / "sum")

    def test_each_header_of_the_original_rtop_stands_alone(self):
        headers = [*self.prefix.glob("include/RTOp*"), self.prefix / "include/check_nan_inf.h"]
        self.assertEqual(len(headers), 22)
        use = "int CALL_API f(RTOp_index_type i) { assert(i); return RTOpMPI_INDEX_TYPE != RTOpMPI_CHAR_TYPE; }\n"
        sources = [self.write(f"{header.stem}.c", f'#include "{header.name}"\n{use}') for header in headers]
        options = ["-fsyntax-only", "-Werror=implicit", "-I", self.prefix / "include"]
        self.expect([toolchain.MPICC, *options, *sources])

    def test_the_users_rules_lie_over_the_sites(self):
        site = self.prefix / "etc/colltool/rules.yaml"
        site.parent.mkdir(parents=True)
        self.addCleanup(site.unlink)
        site.write_text("version: 1\nrules: [{collective: [allreduce, allgather], component: p2p}]\n")
        own = self.write("own.yaml", "version: 1\nrules: [{collective: allgather, component: native}]\n")
        calls = self.preloaded(2, [harness.BUILD / "examples" / "power"], ["--rules", own]).calls
        self.assertEqual({call["collective"]: call["component"] for call in calls}, {"allreduce": "p2p", "allgather": "native"})

    def test_completion(self):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _colltool; echo "${COMPREPLY[*]}"'
        for words, offered in [
            ("colltool ru", "rules-check rules-dump run"),
            ("colltool run -n 2 --rep", "--report --reproducible"),
            ("colltool run -- ./app --rep", ""),
            ("colltool run -- pset-r", "pset-run"),
            ("colltool env --format ", "sh csh modulefile"),
            ("colltool pset-run st", "status"),
            ("pset-run status --j", "--json"),
        ]:
            file = self.prefix / "share/bash-completion/completions" / words.split()[0]
            result = self.expect(["bash", "-c", script, file, *words.split(" ")], env={"PATH": f"{self.prefix}/bin:/usr/bin:/bin"})
            self.assertEqual(set(result.stdout.split()), set(offered.split()), words)

    @harness.slow
    def test_fetch_content(self):
        commit = self.expect(["git", "-C", harness.SOURCE, "rev-parse", "HEAD"]).stdout.strip()
        options = ["-DLANGUAGE=C", f"-DFROM_GIT={harness.SOURCE.as_uri()}", f"-DGIT_TAG={commit}"]
        self.check_sum(self.build_project(installed.CONSUMER, *options, target="sum", timeout=550) / "sum")

    @harness.slow
    def test_archives(self):
        self.expect([toolchain.CMAKE.with_name("cpack"), "-B", self.folder], cwd=harness.BUILD)
        (tarball,) = self.folder.glob("*.tar.gz")
        self.expect(["tar", "xf", tarball, "-C", self.folder])
        self.prefix = self.folder.resolve() / tarball.name.removesuffix(".tar.gz")
        self.check_commands()
        for package in self.folder.glob("*.deb"):
            self.assertRegex(self.expect(["dpkg-deb", "-f", package, "Depends"]).stdout, "(mpich|openmpi-bin), .*libhwloc")
            self.expect(["dpkg-deb", "-x", package, self.folder / "root"])
            self.prefix = self.folder.resolve() / "root/usr"
            self.check_commands()
