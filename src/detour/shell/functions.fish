# Detour's functions, for fish. `detour shell` makes this text.

if false
#@REFRESH@
else

# Whether a command goes through the loop.
function __detour_watches
    set -l rule $argv[1]
    set -l skips
    for word in $argv[2..-1]
        switch $word
            case @ALWAYS_BARE@
                return 1
        end
        if set -q skips[1]
            set skips
            continue
        end
        switch "$rule"
#@RULES@
            case '*'
                return 1
        end
    end
    test "$rule" = @INSTALLS@; and set -e -g __detour_seen
    test "$rule" = @BUILDS@; and set -q __is_piped; and return 1
    contains -- "$rule" @WATCHED@
end

# Sets __detour_bins to the project's own program folders, nearest first.
function __detour_find_bins
    set -g __detour_bins
    set -l folder $PWD
    while test -n "$folder"
        for bin in $folder/{@BINS@}
            test -O $bin; and set -a __detour_bins $bin
        end
        test -e $folder/.git/HEAD; and break
        test -f $folder/.git -a -s $folder/.git; and break
        set folder (string replace -r '/?[^/]*$' '' -- $folder)
    end
end

function __detour_forget
    for name in $argv
        functions $name | string match -q '*__detour_call*'; and functions -e $name
    end
end

# Give a function to each watched program that exists, and to no other.
function __detour_look --on-variable PWD --on-variable PATH
    __detour_find_bins
    test "$__detour_seen" = "$PATH:$__detour_bins"; and return
    set -g __detour_seen "$PATH:$__detour_bins"
    set -l names @PROGRAMS@
    set -l has
    # Most of the cost of loading is here, so folders that hold no tool are left out.
    set -l folders
    for folder in (path filter -d -- $PATH $__detour_bins | path resolve | string match -v '*/sbin')
        contains -- $folder $folders; or set -a folders $folder
    end
    for __name in (path filter -fx -- $folders/$names | path basename)
        contains -- $__name $has; and continue
        set -a has $__name
        functions -q $__name; and continue
        contains -- $__name $__detour_aside; and continue
        function $__name -V __name
            __detour_call $__name $argv
        end
    end
    for name in $__detour_has
        contains -- $name $has; or __detour_forget $name
    end
    set -g __detour_has $has
end

# Fish cannot put a function in the background, and holds back all its output from another
# function, such as `grep`. So for a line with `&`, or an unwatched command before a pipe, there is
# no function. The functions that the line names are read as part of it.
function __detour_step_aside --on-event fish_preexec
    set -l words
    printf '%s\n' $argv | read -z --tokenize -a words
    for word in $words
        contains -- $word $__detour_has; or not functions -q -- $word; and continue
        functions -- $word | read -z --tokenize -la body
        set -a words ';' $body
    end
    set -l command
    set -lx __is_piped 1
    for word in $words
        switch $word
            case '&'
                set -g __detour_aside $__detour_has
            case '|' '&|' '2>|'
                set -q command[1]; and command -q $command[1]; and not __detour_watches $command
                and set -ga __detour_aside $command[1]
                set command
            case ';' \n '&&' '||'
                set command
            case '*'
                set -q command[1]; or contains -- $word $__detour_has; and set -a command $word
        end
    end
    __detour_forget $__detour_aside
end

function __detour_come_back --on-event fish_postexec
    set -q __detour_aside[1]; and set -e -g __detour_aside __detour_seen
    __detour_look
end

function __detour_call
    set -l __found $argv[1]
    if not contains -- "$DETOUR_OFF" '' 0
        command $argv
        return
    end
    # What is on PATH always wins, and a program that came with the clone is never run.
    if not command -q $__found; and test $__found != git
        __detour_find_bins
        for __bin in $__detour_bins
            test -x $__bin/$argv[1]; or continue
            set -l __home (path dirname -- $__bin)
            command -q git; and command git -C (path dirname -- $__home) -c core.fsmonitor= \
                --no-literal-pathspecs ls-files --error-unmatch ':(icase)'(path basename -- $__home) \
                </dev/null >/dev/null 2>&1
            or set __found $__bin/$argv[1]
            break
        end
    end
    set -l __is_unrun 1
    if command -q $__found; and __detour_watches $argv
        __detour_run $__found $argv[2..-1]
        set -l __status $status
        set -q __detour_seen; or __detour_look
        set -q __is_unrun[1]; or return $__status
    end
    command $__found $argv[2..-1]
end

# Detour is given an open file, and moves to its end when it takes the command on; a Detour that
# cannot start leaves it to be read. Ctrl-C may skip any line here, so only proof sets __is_unrun.
function __detour_run --no-scope-shadowing
    test -x @PYTHON@ -a -r @PYTHON@ -a -s @PYTHON@; or return
    set -l __detour @PYTHON@ @LAUNCH@ 217 $fish_pid
    set __is_unrun
    begin
        $__detour $argv
        set -l __status $status
        if not contains $__status 0 129 130 131 143 145 146 147 148 149 150
            /bin/sh -c 'read -r _' <&217; and set __is_unrun 1
        end
        return $__status
    end 217<@PYTHON@
end

# For `detour doctor`.
function __detour_probe
    set -l __is_unrun
    set -l __status 0
    __detour_run; or set __status broken
    set -l off $DETOUR_OFF 0
    printf '\ndetour-probe %s %s %s\n' @STAMP@ (string replace -r '^$' 0 -- $off[1]) $__status
end

set -e -g __detour_seen
__detour_look

end
