# Model-translated from en.ftl.

## pota status

no-goal = 没有目标。`pota goal start --help` 会说明如何开始。
last-cancelled = 没有目标。上一个目标“{ $title }”已取消
progress = 已完成 { $done } 项任务，共 { $total } 项
verdict-verified = 当前代码已通过所有检查
verdict-waived = 已在当前代码上完成，含 { $count } 项豁免
verdict-stale = 已完成，但之后代码有改动
final-checks = 最终
changed-since = 之后的改动：{ $paths }
waivers = 豁免
because = 原因：{ $reason }
next = 下一步：{ $command }
task-pending = 待处理
task-active = 进行中
task-blocked = 受阻
task-completed = 已完成
task-after = 前置 { $tasks }
task-writes = 写入 { $paths }
task-agent = 智能体 { $agent }
blocker = 阻碍
check-passed = 通过
check-stale = 已过期
check-failed = 失败
check-not-run = 未运行
check-changed = 改动：{ $paths }
no-command = 尚无命令
exit-code = 退出码 { $code }
tree-changed = 运行期间文件有改动

## pota install, uninstall and doctor

installed = 已为 { $hosts } 安装 Pota { $version }。
already-installed = { $hosts } 已装有 Pota { $version }。
replaced = 已将 { $hosts } 的 Pota { $old } 替换为 { $version }。
uninstalled = 已卸载 Pota。你的目标、pota 的设置和代码仓库保持不变。
would-change = 去掉 --dry-run 后将做出以下更改：
still-to-do = 还需完成：
ask-hosts = 为哪些智能体安装 pota？空格选择，回车确认
grant-why = Pota 将目标保存在 { $folder }，而沙箱会将其设为只读。
ask-grant = 允许 { $hosts } 写入该目录吗？
advice-run = 请运行 `{ $command }`。
advice-upgrade = 请用最新的 pota 运行 `pota upgrade`。
advice-force = 请运行 `pota install --force`，被替换的文件会留有备份。
advice-register = 未找到 `claude`。如果你使用 Claude Code，请运行：
advice-trust = 请启动 `codex`，在其询问时或通过 /hooks 批准 pota 的钩子。批准前这些钩子不会运行。
advice-grant = 沙箱中的智能体必须能写入 pota 的状态才能开始目标。`pota install --yes` 可授予该权限。
advice-spared = 你修改过 Pota Harness 1.0 的这些文件，因此予以保留。不再需要的请自行删除：
advice-keep-home = 请在每个启动智能体的环境中设置 POTA_HOME。
advice-path = 若要自己运行 pota，请将 { $folder } 加入 PATH。
advice-client = 请安装 { $host }，或用 `pota upgrade --hosts LIST` 将其排除。
advice-session = 请启动 `{ $program }` 并发送一条提示，然后再次运行 `pota doctor`。
advice-codex-session = 请启动 `codex`，批准 pota 的钩子并发送一条提示，然后再次运行 `pota doctor`。
advice-restart = 请重启已打开的智能体会话。
advice-no-gate = 它完成工作后，请自行运行 `pota status --check`。

## pota toolcheck and init

stacks = 检测到的技术栈：{ $stacks }
tool-installed = 已安装为 { $path }
tool-discovered = { $path } 属于该仓库，因此未运行
tool-timeout = 未及时响应
tool-broken = 它在 PATH 中，但无法运行
tool-equivalent = 此项目改用 { $name }
tool-refused = 未安装：{ $code }
tool-get = 获取方式：`{ $command }`
init-created = 已创建 { $paths }。
init-exists = 记忆和计划索引已存在。
policy-exists = pota.toml 已存在，未作改动。
policy-none = 未发现此项目的检查方式，因此不提议 pota.toml。
policy-proposed = 提议的 pota.toml。这些命令均未运行：
policy-ask = 要写入吗？
policy-written = 已写入 pota.toml。请将每条命令运行一次，然后提交。
policy-not-written = 尚未写入。`pota init --yes` 会写入。

## Errors and hints

error-no-goal = 此工作树没有进行中的目标
hint-no-goal = 请用 `pota goal start --goal TEXT --tasks JSON -- <final check>` 开始一个
error-goal-exists = 此工作树已有目标 { $title }（{ $status }）
hint-goal-exists = `pota status` 可查看。请完成它，或用 `pota goal replan` 修改任务；若用户同意，可运行 `pota goal cancel --reason TEXT`
error-read-only = 此处 pota 的状态（`{ $path }`）为只读
hint-read-only = 未运行或更改任何内容。请让 `{ $path }` 可写。若在沙箱中，请用户在自己的终端运行 `pota install --yes` 并重启此会话
error-tasks-open = 这些任务尚未完成：{ $tasks }
hint-status = `pota status` 会显示下一条命令
hint-run = 请运行 `{ $command }`
error-check-failed = 在 { $took } 后失败，退出码 { $code }
hint-fix = 请修复原因，然后运行 `{ $command }`
error-not-installed = `{ $path }` 下未安装 pota
hint-conflict = 未作任何更改。请移走你的版本，或加上 --force（会保留备份）
hint-unparsable = 未作任何更改。请修正该文件，或用 --hosts 排除该宿主
