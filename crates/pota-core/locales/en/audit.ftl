# Findings that pota-core adds to the audit's own, and `pota audit`.

finding-snapshot-gone = the snapshot of the goal's start is gone, so nothing can be audited
finding-text-lost = it has changed, and its earlier text was not kept
finding-blob-missing = git does not have its earlier text; clone with no filter
finding-outside-scope = it is in no task's write scope
finding-hollow-check = the check { $name } proves nothing: { $why }
hollow-no-tests = it ran no test

## `pota audit`

audit-changed-since = { $files } changed since { $base }
error-base-policy-not-fetched = the base has a pota.toml, but git has not fetched its content
hint-clone-without-filter = clone with no filter, or run `git show <base>:pota.toml` first, which fetches it
audit-because = because { $reason }
audit-no-checks = No check was run: the base has no [checks] in pota.toml.
audit-how-to-waive = If a change is right, say so in a commit message: Pota-Waiver: { $id } <reason>
audit-passed = The audit passed.
audit-failed = The audit failed.
audit-heading-passed = Pota audit: passed
audit-heading-failed = Pota audit: failed
audit-annotation-waived = Waived: { $reason }
audit-annotation-blocking = To accept it, commit with the trailer Pota-Waiver: { $id } <reason>
