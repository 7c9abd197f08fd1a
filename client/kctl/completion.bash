# Completion of kctl and kilnd for bash. The commands and options are those that --help lists.

_kiln_words() {
    mapfile -t COMPREPLY < <(compgen -W "$2" -- "$1")
}

_kiln_options() {
    "$@" --help 2>/dev/null | sed -nE 's/^ +(-[a-z?], )?(--[a-z-]+).*/\2/p'
}

_kctl() {
    local word=$2 previous=$3 command=${COMP_WORDS[1]}
    if ((COMP_CWORD == 1)); then
        _kiln_words "$word" "--help --version $("$1" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')"
    elif [[ $previous == --engine ]]; then
        _kiln_words "$word" "simd fibers"
    elif [[ $previous == --placement ]]; then
        _kiln_words "$word" "spread cooperative"
    elif [[ $word == -* ]]; then
        _kiln_words "$word" "$(_kiln_options "$1" "$command")"
    elif [[ ($command == check || $command == cuda) && $previous == -- ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
    fi
}

_kilnd() {
    [[ $2 != -* ]] || _kiln_words "$2" "$(_kiln_options "$1")"
}

complete -o default -F _kctl kctl
complete -o default -F _kilnd kilnd
