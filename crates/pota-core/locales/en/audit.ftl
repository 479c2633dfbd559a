# Findings that pota-core adds to the audit's own, and `pota audit`.

finding-snapshot-gone = the snapshot of the goal's start is gone, so nothing can be audited
finding-text-lost = it has changed, and its earlier text was not kept
finding-blob-missing = git does not have its earlier text; clone with no filter
finding-outside-scope = it is in no task's write scope
finding-hollow-check = the check { $name } proves nothing: { $why }
hollow-no-tests = it ran no test
