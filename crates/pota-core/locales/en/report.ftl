# `pota report`. A report is for other people than its author too, so it is not translated.

error-no-finished-goal = this worktree has no finished goal { $id }

## The verdict

report-verified-heading = Verified
report-verified = Every check passed on the code as it is now.
report-waived-heading = Verified, with waivers
report-waived = Every check passed on the code as it is now, with { $count } { $count ->
    [one] waiver
   *[other] waivers
    }.
report-stale-heading = Stale
report-stale = The goal was finished, but its checks have not passed on the code as it is now.
report-cancelled-heading = Cancelled
report-cancelled = The goal was given up, and is not verified.
report-open-heading = Not done
report-open = The goal is { $status }, and not verified.
report-not-audited = It has no baseline, so its changes were not audited.

## The tables

report-plan = Plan: { $plan }.
report-more-rows = And { $count } more.
report-files-changed = { $files } changed
report-output-of = Output of { $kind }:
report-declared = declared, not run by pota
report-red-first = { $result }, seen red first
report-effort = effort { $effort }
report-model-observed = { $model } (observed)
report-model-self-reported = { $model } (self-reported)
report-tokens = { $input } tokens in, { $output } out
report-agent-stopped = stopped
report-agent-exit-unknown = unknown
