# Every other catalogue has these keys, arguments and commands.

## pota status

no-goal = No goal. `pota goal start --help` shows how to start one.
last-cancelled = No goal. The last one, "{ $title }", was cancelled
progress = { $done } of { $total } { $total ->
    [one] task
   *[other] tasks
    } completed
verdict-verified = every check has passed on the code as it is now
verdict-waived = finished on the code as it is now, with { $count } { $count ->
    [one] waiver
   *[other] waivers
    }
verdict-stale = it was finished, but the code has changed since
final-checks = final
changed-since = Changed since: { $paths }
waivers = Waivers
because = because { $reason }
next = Next: { $command }
task-pending = pending
task-active = active
task-blocked = blocked
task-completed = completed
task-after = after { $tasks }
task-writes = writes { $paths }
task-agent = agent { $agent }
blocker = blocker
check-passed = passed
check-stale = stale
check-failed = failed
check-not-run = not run
check-changed = changed: { $paths }
no-command = no command yet
exit-code = exit code { $code }
tree-changed = files changed while it ran

## pota install, uninstall and doctor

installed = Pota { $version } is installed for { $hosts }.
already-installed = Pota { $version } is already installed for { $hosts }.
replaced = Pota { $version } has replaced { $old } for { $hosts }.
uninstalled = Pota is uninstalled. Your goals, pota's settings and your repositories are as they were.
would-change = Without --dry-run, this would make these changes:
still-to-do = Still to do:
ask-hosts = Install pota for which agents? Space ticks, Enter accepts
grant-why = Pota keeps goals in { $folder }, which sandboxes make read-only.
ask-grant = Let { $hosts } write there?
advice-run = Run `{ $command }`.
advice-upgrade = Run `pota upgrade` with the newest pota.
advice-force = Run `pota install --force`, which keeps a backup of what it replaces.
advice-register = Pota did not find `claude`. If you use Claude Code, run:
advice-trust = Start `codex` and approve pota's hooks when it asks, or with /hooks. Until then it skips them.
advice-grant = A sandboxed agent cannot start a goal until it may write pota's state. `pota install --yes` allows that.
advice-spared = You edited these files of Pota Harness 1.0, so they were left in place. Remove those that you no longer want:
advice-keep-home = Keep POTA_HOME set wherever you start an agent.
advice-path = To run pota yourself, add { $folder } to your PATH.
advice-client = Install { $host }, or leave it out with `pota upgrade --hosts LIST`.
advice-session = Start `{ $program }`, send a prompt, and run `pota doctor` again.
advice-codex-session = Start `codex`, approve pota's hooks, send a prompt, and run `pota doctor` again.
advice-restart = Restart the agent sessions that are open.
advice-no-gate = After its work, run `pota status --check` yourself.

## pota toolcheck and init

stacks = Detected stacks: { $stacks }
tool-installed = installed as { $path }
tool-discovered = { $path } is the repository's, so it was not run
tool-timeout = it did not answer in time
tool-broken = it is on the PATH, but does not run
tool-equivalent = this project uses { $name } for that
tool-refused = not installed: { $code }
tool-get = to get it: `{ $command }`
init-created = Created { $paths }.
init-exists = The memory and plan indexes are there already.
policy-exists = pota.toml is there already, and was left as it is.
policy-none = Pota found no way in which this project is checked, so it proposes no pota.toml.
policy-proposed = Proposed pota.toml. None of these commands was run:
policy-ask = Write it?
policy-written = Wrote pota.toml. Run each command once, then commit it.
policy-not-written = It was not written. `pota init --yes` writes it.

## Errors and hints

error-no-goal = this worktree has no open goal
hint-no-goal = start one with `pota goal start --goal TEXT --tasks JSON -- <final check>`
error-goal-exists = this worktree already has a goal, { $title }, which is { $status }
hint-goal-exists = `pota status` shows it. Finish it, change its tasks with `pota goal replan`, or, if the user agrees, run `pota goal cancel --reason TEXT`
error-read-only = pota's state at `{ $path }` is read-only here
hint-read-only = nothing was run or changed. Make `{ $path }` writable. In a sandbox, ask the user to run `pota install --yes` in their own terminal, and to restart this session
error-tasks-open = these tasks are not completed: { $tasks }
hint-status = `pota status` shows the next command
hint-run = run `{ $command }`
error-check-failed = failed with exit code { $code } after { $took }
hint-fix = fix the cause, then run `{ $command }`
error-not-installed = pota is not installed under `{ $path }`
hint-conflict = nothing was changed. Move your version aside, or add --force, which keeps a backup of it
hint-unparsable = nothing was changed. Put the file right, or leave that host out with --hosts
