// At -Og, a debugger may ask for any variable.
// flags: -Og
// levels: -Og
data unread size 4 internal
function uncalled() internal {
    return
}
// keeps: unread
// lacks: uncalled
