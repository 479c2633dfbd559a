# Model-translated from English.

error-no-goal = 此工作树没有进行中的目标
hint-no-goal = 请用 `pota goal start --goal TEXT "first task" "second task"` 开始一个
error-goal-exists = 此工作树已有目标 { $title }（{ $status }）
hint-goal-exists = `pota status` 可查看。请完成它，或用 `pota goal replan` 修改任务；若用户同意，可运行 `pota goal cancel --reason TEXT`
error-read-only = 此处 pota 的状态（`{ $path }`）为只读
hint-read-only = 未运行或更改任何内容。请让 `{ $path }` 可写。若在沙箱中，请用户在自己的终端运行 `pota install --yes` 并重启此会话
error-tasks-open = 这些任务尚未完成：{ $tasks }
hint-status = `pota status` 会显示下一条命令
hint-run = 请运行 `{ $command }`
error-check-failed = 在 { $took } 后失败，退出码 { $code }
hint-fix = 请修复原因，然后运行 `{ $command }`
