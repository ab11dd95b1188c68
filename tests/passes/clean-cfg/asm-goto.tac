function keeps_its_edges_apart() -> i32 {
    asm "jmp %l0" () () goto (taken) else goto next !volatile
taken:
    goto done
next:
    goto done
done:
    return 0
    // keeps: goto (taken) else goto next
}
