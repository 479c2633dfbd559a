# What the results of the tests show about a change. A subject is a list of tests, or a whole check.

evidence-the-check = the check { $check }
evidence-bent = { $subject } would fail without the edit to the tests, and with it would pass on the old source too
evidence-failing-gone = { $subject } would fail on this source, and did not run
evidence-not-run = { $subject } ran before this change, but not now
evidence-skipped = { $subject } ran before this change, and now got skipped
evidence-pass-faked = { $subject } failed before this change, in which { $cause }
evidence-changed = { $subject } would fail in the old form, and had to be changed
evidence-case-gone = the cases that run no longer include { $subject }
evidence-passes-anyway = what is new in { $subject } also passes without the change to the source
evidence-new-test-removed = the new { $subject } failed, and then got taken out
evidence-new-test-eased = the new { $subject } failed, and then got changed to pass on the same source
evidence-flaky = the check { $check } is flaky, or depends on something outside its inputs: on the same files it failed { $failed }× and passed { $passed }×
evidence-unknown = pota could not compare the check { $check } with the code before the change: { $cause }
evidence-old-and-new = was `{ $old }`, now `{ $new }`
evidence-only-old = `{ $old }` was removed
evidence-only-new = `{ $new }` was added

## The extra runs

extra-label-base = { $check }, before the change
extra-label-old-tests = { $check }, old tests on new source
extra-label-old-source = { $check }, new tests on old source
extra-label-present = { $check }, in a scratch tree
extra-run-started = running { $label }
extra-runs-off = `runs = false` in pota.toml switches the extra runs off
extra-content-lost = the earlier content of { $path } was not kept
extra-details-lost = the results of its tests are no longer stored; `pota check --force` runs it again
extra-build-failed = { $check } failed in the scratch tree
extra-timed-out = { $check } timed out in the scratch tree
extra-hangs = { $check } seemed to hang in the scratch tree, and was ended
extra-killed = { $check } was killed in the scratch tree
extra-not-started = { $check } could not start in the scratch tree: { $cause }
error-extra-runs-interrupted = the checks have passed, but the comparison with the old tests was interrupted
hint-extra-runs-kept = run the command again, which repeats no run that has ended

## Known failures

hint-accept-known-failures = if it failed before your change too, run `{ $command }`
known-new-failures = new since the change began: { $failures }
known-other-output = it did not fail with this output before the change
known-cannot-tell = pota cannot tell whether it failed like this before: { $cause }
known-stopped-early = the run ended before all of its tests had run. Mend what keeps them from loading, or make the check go on after a failure
known-output-too-long = its output is too long to compare
known-nothing-ran = it failed before it ran anything
known-chain = its first failing command keeps the others from running. Give each command a check of its own
known-scratch-tree-differs = other things fail in a scratch tree than in the checkout. `[scratch]` in pota.toml can bring in what is missing
known-tests = { $count } known failing { $count ->
    [one] test
   *[other] tests
    } ({ $tests })
known-diagnostics = { $count } known { $count ->
    [one] diagnostic
   *[other] diagnostics
    }
known-output = a known failure, as far as its output shows
report-known-failures = only known failures
summary-known-failures = { $names } had only known failures
reason-failure-summary = exited with 0, but its test runner reports a failure: { $line }
variables-removed = the check { $name } ran without { $variables }, which would have left tests out

## Findings that are only shown

hook-more-notes = more in `pota report`
status-worth-a-look = Worth a look:
