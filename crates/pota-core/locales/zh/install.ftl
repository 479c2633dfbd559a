# Model-translated from English.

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
advice-register = 未找到 `{ $program }`。如果你使用 { $host }，请运行：
advice-trust = 请启动 `{ $program }`，在其询问时或通过 /hooks 批准 pota 的钩子。批准前这些钩子不会运行。
advice-grant = 沙箱中的智能体必须能写入 pota 的状态才能开始目标。`pota install --yes` 可授予该权限。
advice-spared = 你修改过 Pota Harness 1.0 的这些文件，因此予以保留。不再需要的请自行删除：
advice-keep-home = 请在每个启动智能体的环境中设置 POTA_HOME。
advice-path = 若要自己运行 pota，请将 { $folder } 加入 PATH。
advice-client = 请安装 { $host }，或用 `pota upgrade --hosts LIST` 将其排除。
advice-session = 请启动 `{ $program }` 并发送一条提示，然后再次运行 `pota doctor`。
advice-session-and-trust = 请启动 `{ $program }`，批准 pota 的钩子并发送一条提示，然后再次运行 `pota doctor`。
advice-restart = 请重启已打开的智能体会话。
advice-no-gate = 它完成工作后，请自行运行 `pota status --check`。
error-not-installed = `{ $path }` 下未安装 pota
hint-conflict = 未作任何更改。请移走你的版本，或加上 --force（会保留备份）
hint-unparsable = 未作任何更改。请修正该文件，或用 --hosts 排除该宿主
