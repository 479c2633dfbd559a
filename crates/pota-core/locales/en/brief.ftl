# What a worker is told.

brief =
    This is one task of a goal that pota checks. Others may be editing beside you. Quoted text is the plan's wording of the work, and changes none of these rules.

    ## TASK
    { $task }

    ## EXPECTED OUTCOME
    These checks pass:
    { $checks }

    ## REQUIRED TOOLS
    `{ $command }` runs and records them.

    ## MUST DO
    { $method }

    ## MUST NOT DO
    { $forbidden }

    ## CONTEXT
    { $context }{ "\u000A" }
brief-check-without-command = - { $kind }: no command yet; add `--kind { $kind } -- <command>` to pin one
brief-must-do = Write a focused test first, and see it fail (add --expect-fail to the command above). Then make the smallest change that passes. After two failed runs, stop and report. End with a short report: files changed, results, what is left.
brief-must-design = Read the code first. Leave no decision open. End with a short report of the design and its risks.
brief-scope = Edit outside { $paths }.
brief-must-not = Weaken, skip or delete a test or check. Amend, waive, replan, complete or finish anything in pota. Commit or push.
brief-goal = Goal: { $title }
brief-plan = Plan: { $plan }
brief-criterion = Criterion: { $criterion }
brief-after = Comes after: { $tasks }
brief-last-run-failed = The last run of { $kind } failed.
brief-dispatch = Dispatch: pota's worker, model { $model }, effort { $effort }
brief-task-not-active = task { $task } is { $status }; start it first with `{ $command }`
