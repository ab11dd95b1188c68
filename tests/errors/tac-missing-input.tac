x = n + 1 // error: 'n' is read before it is assigned
// says: --set n=VALUE
