; For --mcpu=gfx942. Right only if the address is never in LDS, which its author may know.
; Right answer: a warning at the store, and no error.
copy:
    flat_load_dword v4, v[0:1]
    s_waitcnt vmcnt(0)
    flat_store_dword v[2:3], v4
    s_endpgm
; RUN: --passes=check-waits --mcpu=gfx942 --disable-output
; RUN: --passes=waitcnt --mcpu=gfx942 --stats
; RUN: --passes=waitcnt<strict> --mcpu=gfx942
