# Model-translated from English.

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
policy-written = pota.toml を書き込みました。エージェントにはこれらのチェックが課されます。`pota check` を実行し、ここで通らないチェックを削除してからコミットしてください。
policy-not-written = 書き込んでいません。`pota init --yes` で書き込めます。
