error-scan-timed-out = reading the working tree took too long
hint-scan-timed-out = try again; the files that were hashed this time are not read again
error-file-too-large = { $path } ({ $megabytes } MB) is too large to hash in time
error-scan-interrupted = interrupted while reading the working tree
error-hashing-interrupted = interrupted while hashing { $path } ({ $megabytes } MB)
hint-ignore-large-file = if no check depends on that file, add it to `.gitignore`, and run `git rm --cached` on it if git tracks it
error-folder-ignored = the repository at { $root } ignores the files in { $folder }, so pota would not notice when they change
hint-folder-ignored = if this folder is a project of its own, run `git init` in it. If the work is in that repository, run pota from its root, or name that with `--root`
