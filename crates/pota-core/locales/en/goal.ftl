# `pota goal`.

## Where the goal stands

goal-next = next, run `{ $command }`
goal-verified = the goal is verified
goal-finished-with-waivers = the goal is finished with { $count } { $count ->
    [one] waiver
   *[other] waivers
    }; tell the user, as `pota status` lists them
goal-cancelled = the goal is cancelled, and not done
goal-not-active = the goal is { $status }, and not done. `{ $command }` takes it up again
goal-has-no-owner = no session is known, so no agent is held to this goal until one runs `pota goal claim`
goal-memory-reminder = if this work taught something that will matter again, keep it with `pota memory new`. Then add a `Memory promotion:` line to the plan, with the note's name or `none`
goal-plan-reminder = it is still under Active Plans; run `pota plan complete { $name }`
finding-waived = waived, and the user will be shown it; next, run `{ $command }`
receipt-proves-nothing = this goal counts only the runs of `pota goal verify`, so the receipt proves nothing

## Runs of checks

checks-all-fresh = every check is fresh, so none was run
checks-none-due = no check is stale or failed
check-passed-in = `{ $command }` passed in { $took }
checks-passed-in = { $count } commands passed in { $took }
checks-also-cached = { $summary }, and { $count } had passed on the same inputs
task-is-completed = { $task } is completed
worker-does-not-complete = the task was not completed; the run checks and completes it when you exit
check-in-folder = in { $folder }
check-prerequisite-failed = did not run, because it comes after { $earlier }, which did not pass
check-service-failed = did not run: { $error }
check-not-required = { $kind } is not a required check, so it decides nothing; required are { $required }
check-headline = `{ $command }` ({ $target }) { $cause }
check-not-started = could not start: { $error }
check-changed-files = exited with 0, but earns no pass, because files changed while it ran: { $paths }
check-ran-no-test = exited with 0, but earns no pass, because it ran no test: { $line }
check-interrupted = was interrupted
check-timed-out = timed out after { $took }
check-killed = was killed by signal { $signal } after { $took }
check-full-output = Full output: { $path }
check-changed-since-pass = Changed since the last pass: { $paths }
check-short = `{ $command }` { $cause }
check-short-failed = failed with exit code { $code }
check-short-changed-files = changed files while it ran: { $paths }
check-short-no-test = ran no test
check-short-not-started = could not start
hint-no-shell = a check runs with no shell: give each word as an argument of its own, or use `sh -c TEXT`
hint-install-program = install the program, or give the right command with `{ $command }`
hint-project-program = the project has { $program }; run `{ $command }`
hint-costs-a-waiver = { $hint }, which the user sees as a waiver
hint-ignore-outputs = if the check writes them, add them to `.gitignore` or to the check's `outputs`, or keep the changes; then run `{ $command }`
hint-own-timeout = if it is only slow, raise its `timeout` with `pota goal replan`; one from `pota.toml` stays as the goal started with it. Otherwise fix the cause, and run `{ $command }`
hint-check-mistake = nothing was run. Create what is missing, or correct the check with `pota goal replan`. `{ $command } --amend REASON -- <command>` replaces it with a plain command, which the user sees as a waiver
error-policy-check-due = the check { $check } of `pota.toml` has no pass on the files as they are
error-checks-interrupted = interrupted before every check had run
error-checks-not-run = some checks did not run, because files changed while an earlier one ran
error-shell-operator = `{ $command }` runs with no shell, so `{ $operator }` would only be an argument of its first program
hint-shell-operator = give it as `sh -c 'SCRIPT'`, or in a task as { "{" }"run": "SCRIPT"{ "}" }
check-runs-in-root = checks run in the root, { $root }, or in their `cwd`, and not in this folder ({ $folder })
hint-write-test = write the test, or mend the command with `{ $command } --amend REASON -- <command>`. If it is meant to run none, give only `--amend REASON`
hint-longer-timeout = if it is only slow, run `{ $command } --timeout-ms N`. It has to end by itself, and gets no input
hint-failed-again = { $task } has now failed { $count } times. Split it with `pota goal replan`, or record a blocker with `pota goal task block { $argument } --reason TEXT`. If you know the fix, make it and run `{ $command }`
error-hollow = `{ $command }` is no check: { $why }
hint-hollow = give a command that fails when the work is wrong; in a shell, start with `set -e -o pipefail`. If this one does, add `--amend REASON`, which the user sees as a waiver
hint-hollow-planned = give a command that fails when the work is wrong; in a shell, start with `set -e -o pipefail`. If this one does, leave it out here, give it to `pota goal verify` and add `--amend REASON`, which the user sees as a waiver
error-watch-missing = { $path } cannot be watched, because it does not exist
hint-path-from-root = give a path from the repository's root

## --expect-fail

check-failed-as-expected = failed, as expected
check-passes-already = { $target } passes without the change
check-make-the-change = if that is the right failure, make the change, then run `{ $command }`
error-no-failure = no check failed; each passes on the code as it is
hint-no-failure = a test that passes without the change does not test it; write one that fails

## Requests that cannot be met

error-worker-changes-goal = a worker of a run cannot amend, waive or otherwise change the goal
error-no-active-task = no task is active; name one, or see `pota status` for the next command
error-which-task = name one of the active tasks: { $tasks }
error-name-task-to-start = name the task to start; `pota goal ready` lists them
error-name-task-to-assign = name the task to assign
error-task-action = say what to do with the task: start, complete, block, pending or status
error-block-needs-reason = blocking a task needs --reason TEXT
error-allow-needs-complete = the --allow options go with completing a task
error-complete-needs-task = --complete is for a task; `pota goal finish` runs the final check and completes the goal
error-limit-needs-history = --limit goes with --history
error-replan-final-check = a replan cannot change the final check; `pota goal finish --amend REASON -- <command>` can
error-no-session = no session is known here; give --session ID
error-with-changed-paths = { $error } (changed: { $paths })
error-no-such-finding = there is no blocking finding { $id } now
hint-finding-ids = an id changes with the code that it is about; `pota report` lists the present ones
error-receipt-not-a-pass = only a pass can be declared, so the exit code has to be 0
error-receipt-other-goal = --goal-id or --plan is not that of the open goal
arguments-ignored = these arguments were ignored: { $words }

## The list of tasks

tasks-unknown-keys = { $source }: a task has no such key, so these were ignored: { $keys }
error-tasks-unreadable = cannot read the tasks from { $source }: { $error }
error-tasks-too-large = { $source } is larger than the limit of { $megabytes } MB
error-tasks-empty = { $source } is empty
error-tasks-not-text = { $source } is not UTF-8 text; save it as UTF-8
error-tasks-position = { $error }, at the end of: { $text }
error-tasks-repeated-key = the key { $key } is repeated
task-check-mistake = task { $title }, { $mistake }
task-check-not-ready = { $mistake }. The check is refused until that is put right
check-hides-input = `outputs` hold the committed file { $path }, on which a check of `pota.toml` depends; only `pota.toml` can declare it an output
