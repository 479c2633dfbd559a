# Checkpoints, `pota diff` and `pota restore`.

count-files = { $count } { $count ->
    [one] file
   *[other] files
    }
checkpoint-none = There is no checkpoint yet.
checkpoint-omits = these files are too large for the snapshot, and cannot be restored: { $paths }
checkpoint-before-restore = before restoring { $id }
error-no-checkpoint = there is no checkpoint `{ $name }`
hint-list-checkpoints = `pota checkpoint list` shows those that there are
error-checkpoint-name = give start, green, or a number from `pota checkpoint list`
error-not-in-tree = { $path } is not in the working tree
diff-not-text = It is not text, or too large to be kept.
diff-only-mode = It is empty, or only its mode changed.
restore-not-kept = its earlier content was not kept
restore-too-large = it is too large for a checkpoint, so this could not be undone
restore-nothing-differs = Nothing differs from checkpoint { $id }.
restore-done = Restored { $files } to checkpoint { $id }. `pota restore --to { $undo } --apply` undoes that.
restore-preview = Nothing was changed. With --apply, { $files } would go back to checkpoint { $id }.
