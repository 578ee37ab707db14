ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[3], immediateIndexed
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 4
// Breaks within branches, with work before and after them.
mov r0.xyzw, v0.xyzw
mov r1.xy, l(0, 0, 0, 0)
loop
  uge r2.x, r1.x, l(6)
  breakc_nz r2.x
  lt r2.x, r0.x, cb0[0].x
  if_nz r2.x
    lt r2.y, r0.y, cb0[0].y
    if_nz r2.y
      mad r0.xyz, r0.yzxy, l(0.5, 0.5, 0.5, 0.0), cb0[1].xyzx
      lt r2.z, cb0[0].z, r0.z
      if_nz r2.z
        mov r1.y, l(1)
        break
      endif
      add r0.w, r0.w, r0.x
    endif
  else
    lt r2.y, r0.w, cb0[0].w
    if_nz r2.y
      mov r1.y, l(2)
      break
    endif
    add r0.x, r0.x, l(-0.25)
  endif
  add r0.y, r0.y, l(-0.125)
  iadd r1.x, r1.x, l(1)
endloop
// The bytes of a word, and a test of a whole vector.
and r2.x, cb0[2].x, l(255)
ubfe r2.yz, l(0, 8, 8, 0), l(0, 8, 16, 0), cb0[2].xxxx
utof r2.xyz, r2.xyzx
lt r3.xyz, r0.xyzx, cb0[1].xyzx
and r3.x, r3.y, r3.x
and r3.x, r3.z, r3.x
movc r0.xyz, r3.xxxx, r2.xyzx, r0.xyzx
switch r1.y
  case l(0)
  mov o0.xyzw, r0.xyzw
  break
  case l(1)
  mov o0.xyzw, r0.wzyx
  break
  case l(2)
  case l(7)
  mov o0.xyzw, -r0.xyzw
  break
  default
  mov o0.xyzw, l(0, 0, 0, 0)
  break
endswitch
ret
