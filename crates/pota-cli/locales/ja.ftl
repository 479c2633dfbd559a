# Model-translated from en.ftl.

## pota status

no-goal = ゴールはありません。始め方は `pota goal start --help` で確認できます。
last-cancelled = ゴールはありません。前回の「{ $title }」は取り消されました
progress = タスク { $total } 件中 { $done } 件完了
verdict-verified = 現在のコードですべてのチェックに合格しています
verdict-waived = 現在のコードで完了しました（免除 { $count } 件）
verdict-stale = 完了しましたが、その後コードが変更されています
final-checks = 最終
changed-since = その後の変更: { $paths }
waivers = 免除
because = 理由: { $reason }
next = 次: { $command }
task-pending = 未着手
task-active = 進行中
task-blocked = ブロック中
task-completed = 完了
task-after = 先行 { $tasks }
task-writes = 編集範囲 { $paths }
task-agent = エージェント { $agent }
blocker = 障害
check-passed = 合格
check-stale = 期限切れ
check-failed = 失敗
check-not-run = 未実行
check-changed = 変更: { $paths }
no-command = コマンド未設定
exit-code = 終了コード { $code }
tree-changed = 実行中にファイルが変更された

## pota install, uninstall and doctor

installed = Pota { $version } を { $hosts } にインストールしました。
already-installed = Pota { $version } はすでに { $hosts } にインストールされています。
replaced = { $hosts } の Pota { $old } を { $version } に置き換えました。
uninstalled = Pota をアンインストールしました。ゴール、pota の設定、リポジトリはそのままです。
would-change = --dry-run を外すと、次の変更を行います:
still-to-do = 残りの作業:
ask-hosts = どのエージェントに pota をインストールしますか? Space で選択、Enter で確定
grant-why = Pota はゴールを { $folder } に保存しますが、サンドボックス内では読み取り専用になります。
ask-grant = { $hosts } に書き込みを許可しますか?
advice-run = `{ $command }` を実行してください。
advice-upgrade = 最新の pota で `pota upgrade` を実行してください。
advice-force = `pota install --force` を実行してください。置き換えるファイルはバックアップされます。
advice-register = `claude` が見つかりません。Claude Code を使う場合は次を実行してください:
advice-trust = `codex` を起動し、確認されたとき、または /hooks で pota のフックを承認してください。それまでフックは実行されません。
advice-grant = サンドボックス内のエージェントは、pota の状態に書き込めないとゴールを開始できません。`pota install --yes` で許可できます。
advice-spared = Pota Harness 1.0 の次のファイルは編集されていたため残しました。不要なものは削除してください:
advice-keep-home = エージェントを起動する環境では常に POTA_HOME を設定してください。
advice-path = pota を自分で実行するには、{ $folder } を PATH に追加してください。
advice-client = { $host } をインストールするか、`pota upgrade --hosts LIST` で除外してください。
advice-session = `{ $program }` を起動してプロンプトを送り、もう一度 `pota doctor` を実行してください。
advice-codex-session = `codex` を起動して pota のフックを承認し、プロンプトを送ってから、もう一度 `pota doctor` を実行してください。
advice-restart = 開いているエージェントのセッションを再起動してください。
advice-no-gate = 作業の後、自分で `pota status --check` を実行してください。

## pota toolcheck and init

stacks = 検出したスタック: { $stacks }
tool-installed = { $path } にインストールしました
tool-discovered = { $path } はリポジトリ内のものなので実行していません
tool-timeout = 時間内に応答しませんでした
tool-broken = PATH にありますが実行できません
tool-equivalent = このプロジェクトでは代わりに { $name } を使います
tool-refused = インストールしていません: { $code }
tool-get = 入手するには: `{ $command }`
init-created = { $paths } を作成しました。
init-exists = メモリとプランの索引はすでにあります。
policy-exists = pota.toml はすでにあるため、そのままにしました。
policy-none = このプロジェクトのチェック方法が見つからなかったため、pota.toml は提案しません。
policy-proposed = pota.toml の提案です。これらのコマンドは実行していません:
policy-ask = 書き込みますか?
policy-written = pota.toml を書き込みました。各コマンドを一度実行してからコミットしてください。
policy-not-written = 書き込んでいません。`pota init --yes` で書き込めます。

## Errors and hints

error-no-goal = このワークツリーに進行中のゴールはありません
hint-no-goal = `pota goal start --goal TEXT --tasks JSON -- <final check>` で開始してください
error-goal-exists = このワークツリーにはすでにゴール { $title } があります（{ $status }）
hint-goal-exists = `pota status` で確認できます。完了するか、`pota goal replan` でタスクを変えるか、ユーザーが同意すれば `pota goal cancel --reason TEXT` を実行してください
error-read-only = ここでは pota の状態（`{ $path }`）が読み取り専用です
hint-read-only = 何も実行・変更していません。`{ $path }` を書き込み可能にしてください。サンドボックス内なら、自分の端末で `pota install --yes` を実行してこのセッションを再起動するようユーザーに頼んでください
error-tasks-open = 未完了のタスクがあります: { $tasks }
hint-status = 次のコマンドは `pota status` で確認できます
hint-run = `{ $command }` を実行してください
error-check-failed = は { $took } 後に終了コード { $code } で失敗しました
hint-fix = 原因を直してから `{ $command }` を実行してください
error-not-installed = `{ $path }` に pota はインストールされていません
hint-conflict = 何も変更していません。そのファイルを移動するか、--force を付けてください。バックアップが残ります
hint-unparsable = 何も変更していません。ファイルを直すか、--hosts でそのホストを除外してください
