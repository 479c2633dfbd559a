# Which session is held to a goal, and where that goal is.

## For the person

ownership-nobody-is-held = Pota: the goal { $title } is still open, and since the clear nobody is held to it. This session takes it over once it works on it.
ownership-not-held = Pota: the goal { $title } is still open, and this session is not held to it. To change that, have the agent run `pota goal claim`.
ownership-taken-over = Pota: this session is now held to the goal { $title }.
ownership-failed = Pota could not pass an open goal on to this session: { $cause }.

## For the agent

ownership-successor = Pota: the goal { $title } was open when this conversation was cleared. If the user's request continues it, read `pota status` and go on. It becomes yours when you change it or edit its files. Otherwise leave it alone.
ownership-possible-fork = Pota: this worktree has an open goal. If this conversation was working on it before the fork, it is still yours, so go on with it. Otherwise leave it alone.
ownership-goal-location = The goal is in { $root }, and `pota goal` runs its checks there.
ownership-other-checkout = The goal's checks run in { $root }, and you are in another git worktree. Your changes count once they are merged there; verify from that folder.
ownership-subagent-isolated = You are in a git worktree of your own, and the goal's checks run in { $root }, so pota cannot verify your work here. Run the task's checks yourself, commit, and report your branch. Your parent merges it and verifies.
ownership-subagent-checks = Check with { $commands }.

## For a command

ownership-using-goal-elsewhere = this session's goal is in { $root }, so the command applies there
ownership-error-other-checkout = this session's goal is in { $root }, and its checks would not see the files of this git worktree
ownership-hint-other-checkout = merge your changes into that folder, and run the command there. A subagent commits and leaves both to its parent
