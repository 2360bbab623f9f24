#!/bin/sh
# A UCI engine that answers from the initial position and, when asked about any other, misbehaves
# as its option Fault says. With the option Log, it notes its process id at each search.
fault=none log=/dev/null fresh=yes lines=1
answer() {
    echo "info depth 1 multipv 1 score cp 30 nodes ${1:-$nodes} pv e2e4"
    [ "$lines" -lt 2 ] || echo "info depth 1 multipv 2 score cp 20 nodes ${1:-$nodes} pv d2d4"
    echo "bestmove e2e4"
}
while read -r line; do
    case $line in
    uci)
        printf 'id name Fake\r\n'
        for name in MultiPV Fault Log; do printf 'option name %s type string default\r\n' $name; done
        printf 'uciok\r\n' ;;
    isready) echo readyok ;;
    quit) [ "$fault" != tidy ] || echo quit >>"$log"; exit ;;
    "setoption name Fault value says "*) fault=says says=${line#* says } ;;
    "setoption name Fault value "*) fault=${line##* } ;;
    "setoption name Log value "*) log=${line#* value } ;;
    "setoption name MultiPV value "*) lines=${line##* } ;;
    "position fen rnbqkbnr/pppppppp/8/8/8/8/"*) fresh=yes ;;
    position*) fresh=no ;;
    go*)
        echo $$ >>"$log"
        case $line in "go nodes "*) nodes=${line#go nodes }; nodes=$((${nodes%% *} / 2)) ;; *) nodes=20 ;; esac
        case $fault,$fresh in
        random,yes) count=$((count + 1)); answer $(($$ + count)) ;;
        *,yes) answer ;;
        crash,*) printf 'no network\nout of memory\n' >&2; exit 3 ;;
        hang,*) sleep 600 & echo $! >>"$log"; wait ;;
        deaf,*) exec sleep 600 ;;
        babble,*) while :; do echo "info string la"; done ;;
        endless,*) echo "info depth 5 nodes 99999999999" ;;
        illegal,*) answer ;;
        says,*) echo "info depth 9 nodes 900 $says" | tr '|' '\n' ;;
        lazy,*)
            case $line in *depth*) echo "info depth 1 score cp 0 nodes 20 pv c7c5" ;; esac
            echo "bestmove c7c5" ;;
        mute,*) echo "bestmove e7e5" ;;
        binary,*) head -c 100000 /dev/zero | tr '\0' '\377'; printf '\nbestmove\n' ;;
        esac ;;
    esac
done
