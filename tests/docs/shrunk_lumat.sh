#!/bin/bash
# Stands before lumat on the path. It runs a command of the manual as written, but with few pixels
# and paths, and it closes a server that has started.
side=24x24
[[ $* == "capture builtin:room --camera 256x256 "* ]] && side=48x48 # For the projector's response.
[[ $* == *--rig-command* ]] && side=2x1
words=("$@")
for k in "${!words[@]}"; do
    [[ ${words[k]} =~ ^[0-9]+x[0-9]+$ ]] && words[k]=$side
    [ "${words[k]}" = --window ] && words[k + 1]=8,10,5,8
done
case "$*" in
"stage "*) words+=(--spp 1 --size $side) ;;
"render "*) words+=(--spp 1 --size $side) ;;
"capture builtin:"* | demo) words+=(--spp 1) ;;
"view "* | "capture --rig browser "*)
    exec 3< <(exec "$REAL_LUMAT" "${words[@]}" --no-open)
    read -r address <&3 && kill $! && wait $!
    [[ $address == http://127.0.0.1:* ]]
    exit
    ;;
esac
exec "$REAL_LUMAT" "${words[@]}"
