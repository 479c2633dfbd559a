# Model-translated from English.

error-no-goal = このワークツリーに進行中のゴールはありません
hint-no-goal = `pota goal start --goal TEXT "first task" "second task"` で開始してください
error-goal-exists = このワークツリーにはすでにゴール { $title } があります（{ $status }）
hint-goal-exists = `pota status` で確認できます。完了するか、`pota goal replan` でタスクを変えるか、ユーザーが同意すれば `pota goal cancel --reason TEXT` を実行してください
error-read-only = ここでは pota の状態（`{ $path }`）が読み取り専用です
hint-read-only = 何も実行・変更していません。`{ $path }` を書き込み可能にしてください。サンドボックス内なら、自分の端末で `pota install --yes` を実行してこのセッションを再起動するようユーザーに頼んでください
error-tasks-open = 未完了のタスクがあります: { $tasks }
hint-status = 次のコマンドは `pota status` で確認できます
hint-run = `{ $command }` を実行してください
error-check-failed = は { $took } 後に終了コード { $code } で失敗しました
hint-fix = 原因を直してから `{ $command }` を実行してください
