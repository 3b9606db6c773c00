# Completes lumat's commands, options and their choices, from the program's own help.
# In zsh, run `autoload bashcompinit && bashcompinit` first.
_lumat() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=
    if ((COMP_CWORD == 1)); then
        words=$("${COMP_WORDS[0]}" --help | awk '/^  [a-z]/ { print $1 }')
    elif [[ $word == -* ]]; then
        words=$("${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
    elif [[ $before == --* ]]; then
        words=$("${COMP_WORDS[0]}" "${COMP_WORDS[1]}" --help 2>/dev/null |
            awk -v option="$before" '$1 == option && $2 ~ /^[a-z|]+$/ && gsub(/\|/, " ", $2) { print $2 }')
    fi
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _lumat lumat
