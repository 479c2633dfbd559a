# Model-translated from English.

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
policy-written = 已写入 pota.toml。代理现在必须通过这些检查。请运行 `pota check`，删除在此处无法通过的检查，然后提交该文件。
policy-not-written = 尚未写入。`pota init --yes` 会写入。
