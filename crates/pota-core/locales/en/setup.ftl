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
policy-written = Wrote pota.toml. Agents are now held to these checks. Run `pota check`, remove any check that does not pass here, and commit the file.
policy-not-written = It was not written. `pota init --yes` writes it.
policy-header =
    # Each of these has to pass before an agent's work counts as done.
    # They run in the root, with no shell, and must not change files.
policy-check-source = from { $source }
error-root-gone = the root is gone

## `pota toolcheck`

toolcheck-heading = Pota toolcheck: { $root }
toolcheck-no-stacks = none
toolcheck-install-refused = INSTALL REFUSED: --install needs --yes
tool-installing = installing the pinned { $programs } in { $folder }: { $commands }

## `pota memory` and `pota plan`

error-summary-length = --summary takes 1 to { $limit } characters
notes-keep-passes = editing a plan or note does not make these checks run again: { $checks }. If one of them reads Markdown, run `pota check --force NAME` after your last edit, and suggest `inputs` for it to the user
plan-completed = Moved to Completed Plans.
plan-already-completed = It is under Completed Plans already.

## `pota guide` and `pota --help`

guide-pages = `pota guide PAGE` prints one of these, by either name:
error-no-page = there is no page { $name }; `pota guide` lists them
help-footer = `pota <COMMAND> --help` has each command's options, and an example.
