colltool-rules-check(1)

# NAME

colltool-rules-check - check rules files before a job depends on them

# SYNOPSIS

*colltool rules-check* [*--format* _FORMAT_] [*--target* _TARGET_] [*--strict*] [*--json*] _FILE_...

# DESCRIPTION

Reads each _FILE_ (*-* is standard input) as the target would, and prints one line with the verdict. No MPI
is started. Names of components, algorithms and parameters are looked up in the plugins that
*colltool plugins* lists.

Diagnostics go to standard error, with the source line, a stable code and a remedy:

```
han.rules:7:1: warning: this count of message rules is probably wrong: it says 1, but 2 follow [wrong-count]
    7 | 1
      | ^
      = write 2
```

An *error* makes the file invalid: a job would ignore all of it, and MPICH may crash or give wrong results. A *warning* is a logical issue, and the file
stays in force. A *note* is for information. *colltool-rules*(5) lists the codes. After the first hundred of
one code the rest are only counted.

# OPTIONS

*--format* *han*|*tuned*|*tuned-json*|*yaml*|*mpich-json*
	The format, for a file whose content does not tell.

*--target* *colltool*|*ompi-4.1*|*ompi-5.0*|*ompi-6*|*mpich-4.0*|*mpich-5.0*
	Whose verdict to give. The default, *colltool*, accepts HAN files as their specification writes them and
	as Open MPI does, and notes where a release of Open MPI would reject or misread the file. The others give
	that release's own reading, quirks included, and warn of rules that it never consults. A file that would
	crash it is an error. *ompi-4.1* stands for releases before 4.1.8, which do not know tuned's version
	header. *ompi-6* follows Open MPI's development branch, and has not been compared with a release.

	For a file of MPICH's (see *colltool-mpich*(5)), the default gives the verdict of the release that the file suits
	best, or of both, and notes where the other would fail. MPICH 4.1 to 4.3 lie nearer to *mpich-5.0*.

*--strict*
	Fail on warnings too. Notes never fail.

*--json*
	Print one object instead: *version* (1), *target* and *files*. Each file has *file*, *format* (*null* if it
	has no text), *valid*, *targets* (those whose verdict it is), the counts *rules*, *errors* and *warnings*, and *diagnostics*; each of those has
	*severity*, *line*, *column*, *code*, *message* and *remedy*. *valid* does not depend on *--strict*.

*-h*, *--help*
	Print a summary.

# EXIT STATUS

0 if all files pass, 1 if one does not, 2 for bad usage.

# EXAMPLES

```
colltool rules-check site.yaml
colltool rules-check --target ompi-5.0 --strict han.rules
colltool rules-check --target mpich-5.0 mpich.json
```

# SEE ALSO

*colltool-rules-dump*(1), *colltool-rules*(5), *colltool-mpich*(5)
