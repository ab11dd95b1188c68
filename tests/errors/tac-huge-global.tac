data huge size 18446744073709551615 align 8 // error: holds at most
