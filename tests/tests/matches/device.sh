#!/bin/sh
# Fairy-Max behind a filter that changes its ways as $QUIRK says. Faults begin with game number
# $FROM at depth 1, so the device passes the short game by which Tabiya knows it.
exec 3>&1
games=0 moves=0
while read -r line; do
    case $line in
    "sd 1") games=$((games + 1)) moves=0 ;;
    go) moves=$((moves + 1)) ;;
    esac
    due=no
    [ "$games" -lt "${FROM:-1}" ] || [ "$moves" -ne 3 ] || due=yes
    case $QUIRK,$due,$line in
    crash,yes,go) exit ;;
    hang,yes,go) ;;
    illegal,yes,go) echo "move a1h7" >&3 ;;
    resign,yes,go) echo resign >&3 ;;
    refuse,yes,[a-h][1-8]*) echo "Illegal move: $line" >&3 ;;
    fickle,*,"sd 1") echo "sd $((1 + 2 * (games % 2)))" ;;
    touchy,*,uci) exit ;;
    # Fairy-Max may crash at this word, and the filter would outlive it.
    *,uci) ;;
    old,*,protover*) echo "Error (unknown command): protover" >&3 ;;
    old,*,ping*) exit ;;
    fussy,*,protover*) printf 'feature usermove=1 reuse=0\r\n' >&3; echo "$line" ;;
    fussy,*,usermove*) echo "${line#* }" ;;
    fussy,*,[a-h][1-8]*) exit ;;
    fussy,*,new) [ -z "$used" ] || exit; used=yes; echo new ;;
    nodes,*,"nps 500") printf 'st 1000\nsd 1\n' ;;
    *) echo "$line" ;;
    esac
done | PATH=$PATH:/usr/games fairymax 16
