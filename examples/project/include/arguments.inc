// Loads the kernel's two pointers into s[4:7], and each lane's byte offset into v1.
.macro load_arguments
    s_load_dwordx4 s[4:7], s[0:1], 0x0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
.endm
