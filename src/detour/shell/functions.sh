# Detour's functions, for bash 3.2 or later and for zsh. `detour shell` makes this text.
# Functions read no global that they need: an agent may copy them into another shell without it.

{ __detour_options=; case $- in *[ax]*) __detour_options=${-//[!ax]/}; set +ax ;; esac; } 2>/dev/null

# Scripts and makefiles reach this through BASH_ENV or .zshenv too, and must get nothing.
function __detour_is_wanted {
    if [ -n "${ZSH_VERSION-}" ]; then
        case " ${funcstack[*]} " in *.zshenv\ *) ;; *) return 0 ;; esac
        [ -z "${ZSH_SCRIPT-}" ] || return 1
        [ -z "${ZSH_EXECUTION_STRING+x}" ] || set -- c
    else
        [ -n "${BASH_VERSION-}" ] && ! shopt -oq posix || return 1
        [ -n "${BASH_ENV-}" ] || return 0
        case ${BASH_SOURCE[${#BASH_SOURCE[@]}-1]} in "$0" | "" | main | environment) return 0 ;; esac
    fi
    case $-${1-} in *i*) return 0 ;; *c*) ;; *) return 1 ;; esac
    [ -z "${MAKELEVEL-}${DETOUR_UNIT-}" ] || return 1
    # A `bash -c` further down belongs to some script or program that this shell has started.
    [ "${DETOUR_SHELL:-$$}" = $$ ] || ! kill -0 "$DETOUR_SHELL" 2>/dev/null || return 1
    export DETOUR_SHELL=$$
}

if ! __detour_is_wanted; then
    :
#@REFRESH@
else

# Sets __code to what the rule in __rule does with a word. It is text, which loads faster.
function __detour_rule {
    case $__rule in
#@RULES@
        *) __code=__rule= ;;
    esac
}

# Whether a command goes through the loop.
function __detour_watches {
    local __word __code __skips= __read=
    __rule=$1
    shift
    for __word in ${1+"$@"}; do
        case $__word in @ALWAYS_BARE@) return 1 ;; esac
        if [[ $__skips ]]; then __skips=; continue; fi
        [[ $__read = "$__rule" ]] || { __read=$__rule; __detour_rule; }
        eval "$__code"
        [[ $__rule ]] || return 1
    done
    [[ ' @WATCHED@ ' = *" $__rule "* ]]
}

# Sets __bins to the project's own program folders, nearest first, each after a colon.
function __detour_bins {
    local __folder=${PWD-} __bin
    __bins=
    while [[ $__folder = /* && $__folder != *:* ]]; do
        for __bin in @BINS@; do
            [[ ! -O $__folder/$__bin ]] || __bins=$__bins:$__folder/$__bin
        done
        [[ ! -e $__folder/.git/HEAD && ! ( -f $__folder/.git && -s $__folder/.git ) ]] || break
        __folder=${__folder%/*}
    done
}

# Sets __found to the project's own program, unless that came with the clone.
function __detour_in_project {
    local __bins __bin __home
    __detour_bins
    while [[ $__bins && $__name != git ]]; do
        __bins=${__bins#:}
        __bin=${__bins%%:*}
        __bins=${__bins#"$__bin"}
        [[ -x $__bin/$__name ]] || continue
        # Asked from outside the environment, which could be a link or pose as a repository.
        __home=${__bin%/*}
        command git -C "${__home%/*}/" -c core.fsmonitor= --no-literal-pathspecs \
            ls-files --error-unmatch ":(icase)${__home##*/}" || __found=$__bin/$__name
        break
    done </dev/null >/dev/null 2>&1
    [[ $__found = /* ]]
}

# Give a function to each watched program that exists, and to no other.
function __detour_look {
    [[ -z ${ZSH_VERSION-} ]] || emulate -L zsh -o no_xtrace
    local __bins __name __new= __has=' '
    __detour_bins
    [[ ${__detour_seen-} != "${PATH-}$__bins:" ]] || return 0
    __detour_seen=${PATH-}$__bins:
    __detour_search >/dev/null 2>&1
    __detour_has=$__has
    case $- in *a*) set +a; eval "$__new"; set -a ;; *) eval "$__new" ;; esac
}

# Most of the cost of loading is here, so folders that hold no tool are left out.
function __detour_search {
    local IFS=: __folder __path= __finds=type:-P
    [[ -z ${ZSH_VERSION-} ]] || { emulate -L zsh -o sh_word_split; __finds=whence:-p; }
    for __folder in ${PATH-}; do
        [[ $__folder = */sbin || $__path: = *:"$__folder":* || ! -d $__folder ]] ||
            __path+=:$__folder
    done
    [[ $__path: != *:/usr/bin:* || ! /bin -ef /usr/bin ]] || __path=${__path%:/bin}
    __path+=$__bins
    local PATH=${__path#:}
    for __name in @PROGRAMS@; do
        if $__finds $__name; then
            __has+="$__name "
            typeset -f $__name || __new+="function $__name { __detour_call $__name \"\$@\"; };"
        elif [[ ${__detour_has-} = *" $__name "* && $(typeset -f $__name) = *__detour_call* ]]; then
            unset -f $__name
        fi
    done
}

function __detour_call {
    { local __status=0 __stopped= __options=$-; set +x; } 2>/dev/null
    case $__options:${BASH_VERSION-} in *e*:3.*) set +e ;; esac  # it exits at `if command false`
    if __detour_choose "$@"; then :; else __status=$?; fi  # after `||`, zsh ends Ctrl-C with 1
    [ -z "$__stopped" ] || kill -s "$__stopped" "${sysparams[pid]}"
    case $__options:${BASH_VERSION-} in *e*:3.*) set -e ;; esac
    case $__options in *x*) { set -x; return $__status; } 2>/dev/null ;; esac
    return $__status
}

function __detour_choose {
    [[ -z ${ZSH_VERSION-} ]] || emulate -L zsh -o no_aliases
    local __name=$1 __found=$1 __rule= __status=0 __guards=
    shift
    # In `server & kill $!` the signal comes to this subshell, and has to be passed on.
    if [ "${ZSH_SUBSHELL:-0}" != 0 ]; then
        setopt traps_async
        trap '__detour_pass_on TERM' TERM
        trap '__detour_pass_on HUP' HUP
    elif [ "${BASH_SUBSHELL:-0}" != 0 ] && __detour_may_trap; then
        __guards=1
        trap __detour_pass_on EXIT
    fi
    if [ "${DETOUR_OFF:-0}" != 0 ] || __detour_is_aside; then
        if command "$__name" ${1+"$@"}; then :; else __status=$?; fi
    else
        if ! { __detour_on_path "$__name" >/dev/null || __detour_in_project; } ||
            ! __detour_watches "$__name" ${1+"$@"} || ! __detour_run "$__found" ${1+"$@"}; then
            if command "$__found" ${1+"$@"}; then :; else __status=$?; fi
        fi
        if [ "$__rule" = @INSTALLS@ ]; then unset __detour_seen; __detour_look; fi
    fi
    [ -z "$__guards" ] || trap - EXIT
    return $__status
}

# Sets __status, or fails if the command has not been run. Detour is given an open file, and moves
# to its end when it takes the command on; a Detour that cannot start leaves it to be read.
function __detour_run {
    local __unread=1 __detour
    __detour=(@PYTHON@ @LAUNCH@)
    [ -x @PYTHON@ ] && [ -r @PYTHON@ ] && [ -s @PYTHON@ ] || return 1
    __detour_start @PYTHON@ ${1+"$@"}
    case $__unread:$__status in :* | *:129 | *:13[01] | *:14[3-9] | *:150) return 0 ;; esac
    __status=0
    return 1
}

# For `detour doctor`.
function __detour_probe {
    [[ -z ${ZSH_VERSION-} ]] || emulate -L zsh
    local __status=0
    __detour_look
    __detour_run || __status=broken
    printf '\ndetour-probe %s %s %s\n' @STAMP@ "${DETOUR_OFF:-0}" $__status
}

# Each shell reads this file whole, so what the other could not parse is in `eval`.
if [ -n "${ZSH_VERSION-}" ]; then eval '
    function __detour_on_path { whence -p -- $1; }
    function __detour_is_aside { [[ $ZSH_EVAL_CONTEXT == *file* || -n ${compstate-} ]]; }
    function __detour_start {
        local __file __python=$1
        shift
        exec {__file}<$__python
        {
            __unread=
            "${__detour[@]}" $__file ${__detour_pid:-$$} "$@"
            __status=$?
            read -r -k 1 -u $__file __unread || :
        } always { exec {__file}<&- }
    }
    function __detour_pass_on {
        zmodload zsh/system
        local -a children
        local pid=$sysparams[pid] list=/proc/$sysparams[pid]/task/$sysparams[pid]/children
        if [[ -r $list ]]; then read -rA children <$list; else children=($(pgrep -P $pid)); fi
        __stopped=$1
        kill -s $1 $children 2>/dev/null
    }
    typeset -f which >/dev/null || function which { (
        emulate -L zsh
        for __name in "$@"; [[ ${functions[$__name]-} != *__detour_call* ]] || unfunction $__name
        builtin which "$@"
    ) }
    function {
        emulate -L zsh
        chpwd_functions=(${chpwd_functions:#__detour_look} __detour_look)
        precmd_functions=(${precmd_functions:#__detour_look} __detour_look)
    }
    __detour_pid=$$  # which differs in a pipeline under job control
    function __detour_move { builtin "$@" && __detour_look; }
    __detour_movers=(hash)'
else
    function __detour_on_path { type -P -- "$1"; }
    # Completion, or a sourced script.
    function __detour_is_aside {
        local IFS=' '
        case "${COMP_LINE+ source} ${FUNCNAME[*]} " in *" source "*) return 0 ;; esac
        return 1
    }
    # `jobs` shows a command as it is written, so the program's name is written out.
    function __detour_start {
        local __name=${__name-} __python=$1 __program=${2-}
        __detour+=(217 $$)
        [[ $__program = "$__name" ]] || __name='"$__program"'
        shift 2 || shift  # bash 3.2 joins a slice of the arguments if IFS has no space
        eval '{
            __unread=
            "${__detour[@]}" '"$__name"' ${1+"$@"} || __status=$?
            read -r -n 1 -u 217 __unread || :
        } 217<"$__python"'
    }
    # Whether there is no EXIT trap. Printing one to nowhere fails, though not in bash 3.2.
    function __detour_may_trap {
        trap - URG && trap -p EXIT >&- 2>&- && [[ $BASH_VERSION != 3.* || -z $(trap -p EXIT) ]]
    }
    function __detour_pass_on {
        local __jobs
        __jobs=$(jobs -p)
        kill "${__jobs##*$'\n'}" 2>/dev/null || :
    }
    # Bash would name this file in the error, so a move that has failed is made again to reword it.
    function __detour_move {
        {
            builtin "$@" && { __detour_look; return; }
            local __status=$? __said
            __said=$(set +x; builtin "$@" 2>&1 >/dev/null) || :
        } 2>/dev/null
        [ -z "$__said" ] || printf '%s\n' "${0##*/}: $1: ${__said#*: $1: }" >&2
        return $__status
    }
    case $-:${PROMPT_COMMAND-} in *__detour_look*) ;; *)
        case $- in *i*) PROMPT_COMMAND=${PROMPT_COMMAND-}$'\n__detour_look 2>/dev/null' ;; esac ;;
    esac
    __detour_movers=(cd pushd popd hash)
fi
# Activating an environment ends with `hash -r`.
for __detour_name in "${__detour_movers[@]}"; do
    typeset -f $__detour_name >/dev/null ||
        eval "function $__detour_name { __detour_move $__detour_name \${1+\"\$@\"}; }"
done
unset __detour_seen __detour_name __detour_movers
__detour_look

fi
[ -z "${__detour_options-}" ] || eval "unset __detour_options; set -$__detour_options"
