# Model-translated from English.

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
advice-register = `{ $program }` が見つかりません。{ $host } を使う場合は次を実行してください:
advice-trust = `{ $program }` を起動し、確認されたとき、または /hooks で pota のフックを承認してください。それまでフックは実行されません。
advice-grant = サンドボックス内のエージェントは、pota の状態に書き込めないとゴールを開始できません。`pota install --yes` で許可できます。
advice-spared = Pota Harness 1.0 の次のファイルは編集されていたため残しました。不要なものは削除してください:
advice-keep-home = エージェントを起動する環境では常に POTA_HOME を設定してください。
advice-path = pota を自分で実行するには、{ $folder } を PATH に追加してください。
advice-client = { $host } をインストールするか、`pota upgrade --hosts LIST` で除外してください。
advice-session = `{ $program }` を起動してプロンプトを送り、もう一度 `pota doctor` を実行してください。
advice-session-and-trust = `{ $program }` を起動して pota のフックを承認し、プロンプトを送ってから、もう一度 `pota doctor` を実行してください。
advice-restart = 開いているエージェントのセッションを再起動してください。
advice-no-gate = 作業の後、自分で `pota status --check` を実行してください。
error-not-installed = `{ $path }` に pota はインストールされていません
hint-conflict = 何も変更していません。そのファイルを移動するか、--force を付けてください。バックアップが残ります
hint-unparsable = 何も変更していません。ファイルを直すか、--hosts でそのホストを除外してください
