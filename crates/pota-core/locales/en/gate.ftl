## What the agent is told at a stop with no goal

gate-block = Pota: your change is not verified ({ $problems }). Run `pota check`. If you need to ask the user something, say so and stop again.
gate-block-failed = Pota: your change is not verified ({ $problems }). If your change caused that, fix it and run `pota check`. If it did not, or you need to ask the user something, say so and stop again.
gate-check-fails = { $check } fails
gate-tests-fail = { $check } fails in { $tests }
gate-more-fail = more that fail: { $count }
gate-not-run = not run on the code as it is now: { $checks }
gate-audit-due = the checks pass, but the audit has not accepted the change
gate-finding = the audit found { $finding }
gate-unknown = the files could not be read in time
gate-elsewhere = (In the worktree { $root }; run pota there.)

## What the person is told

gate-verified = Pota: verified. Passed on the code as it is now: { $checks }.
gate-waived = Pota: the checks pass ({ $checks }), but with waivers: { $waivers }.
gate-also-waived = Pota: the agent has waived findings: { $waivers }.
gate-worth-a-look = Worth a look: { $notes }.
gate-more-in-check = `pota check` lists the rest
gate-not-verified = Pota: the agent's change is not verified ({ $problems }). `pota check` has the details.
gate-released = Pota: the agent's change is not verified ({ $problems }). It was let go because { $why }. `pota check` has the details.
gate-block-limit = it was sent back five times
gate-waiting = Pota: the change is not verified yet. The agent waits for { $work }.
gate-other-session = Pota: not verified, because the worktree has another session's unverified change. This session is not held for it. `pota check` has the details.
gate-read-only = Pota: not verified, because a sandbox keeps `pota check` from storing its result in `{ $path }`. Run `pota install --yes` in your own terminal, and restart this session.
gate-policy-unusable = Pota: not verified, and the gate is off until pota.toml is corrected: { $cause }
gate-tree-unreadable = Pota: not verified at this stop, because the files could not be read: { $cause }. `pota check` has no deadline, and gives the verdict.
gate-goal-tree-unreadable = the files could not be read ({ $cause })
gate-cannot-log = Pota cannot note this tool call, so the gate may miss what it changes: { $cause }
gate-first-time = Pota holds agents in this repository to the checks in pota.toml. To switch that off, set `mode = "off"` under `[gate]` there, or set POTA_DISABLE=1 for yourself.
gate-last-test-failed = Pota: the agent's last test command failed: { $command }.
gate-no-checks = Pota has no checks for this repository, so nothing verifies an agent's work. `pota init` proposes some. This is said only once.
gate-unrelated-failure = Pota: not verified ({ $problems }). No failing check reads a file that the agent changed, so it is not held for that.
gate-no-check-reads = Pota: not verified, because no check in pota.toml has these changed files among its `inputs`: { $paths }.
gate-edits-between-calls = Pota: files changed while none of the agent's tools ran, so that counts as your change, and it is not verified.
