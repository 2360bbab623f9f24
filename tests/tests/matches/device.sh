#!/bin/sh
# Fairy-Max behind a filter that changes its ways as $QUIRK says. Faults begin with game number
# $FROM at depth 1. The short game by which Tabiya tries a device does not count, and has no fault.
exec 3>&1
games=0 moves=0 begun=0
while read -r line; do
    case $line in
    new) moves=0 begun=$((begun + 1)) told='' depth='' ;;
    "sd "*) depth=${line#sd } ;;
    [a-h][1-8]*) [ "$moves" -ge 2 ] || told=$told$line ;;
    go)
        moves=$((moves + 1))
        [ "$told" != e2e4d2d3 ] || depth=''
        [ "$moves,$depth" != 2,1 ] || games=$((games + 1))
        ;;
    esac
    due=no
    [ "$games" -lt "${FROM:-1}" ] || [ "$moves,$depth" != 3,1 ] || due=yes
    case $QUIRK,$due,$line in
    crash,yes,go) exit ;;
    hang,yes,go) ;;
    illegal,yes,go) echo "move a1h7" >&3 ;;
    resign,yes,go) echo resign >&3 ;;
    computer-resigns,yes,go) echo "computer resigns" >&3 ;;
    resigns-after-move,yes,force) echo resign >&3; echo force ;;
    refuse,yes,[a-h][1-8]*) echo "Illegal move: $line" >&3 ;;
    fickle,*,"sd 1") echo "sd $((1 + 2 * (begun % 2)))" ;;
    remembers,*,"sd "*) [ "$begun" -eq 1 ] && echo "$line" || echo "sd 4" ;;
    touchy,*,uci) exit ;;
    # Fairy-Max may crash at these words, and the filter would outlive it.
    *,uci | *,tabiya) ;;
    old,*,protover*) echo "Error (unknown command): protover" >&3 ;;
    silent,*,protover*) ;;
    old,*,ping* | silent,*,ping*) exit ;;
    # It reads only the first line of its first input, and shows a prompt.
    prompt,*,protover*) [ -n "$asked" ] && printf 'White (1) : ' >&3 && echo "$line"; asked=yes ;;
    depth,*,"sd "* | unlimited,*,"sd "* | unlimited,*,depth*) echo "Invalid move: $line" >&3 ;;
    depth,*,depth*) echo "sd ${line#* }" ;;
    unlimited,*,"st 1") printf 'st 1000\nsd 1\n' ;;
    fussy,*,protover*) printf 'feature usermove=1 reuse=0\r\n' >&3; echo "$line" ;;
    fussy,*,usermove*) echo "${line#* }" ;;
    fussy,*,[a-h][1-8]*) exit ;;
    fussy,*,new) [ "$begun" -eq 1 ] || exit; echo new ;;
    nodes,*,nps*) printf 'st 1000\nsd 1\n' ;;
    *,nps*) echo "Error (unknown command): nps" >&3 ;;
    shogi,*,protover*) echo 'feature variants="shogi" done=1' >&3 ;;
    *) echo "$line" ;;
    esac
done | PATH=$PATH:/usr/games fairymax 16
