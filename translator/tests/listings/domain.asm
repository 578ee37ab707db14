ds_5_0
dcl_input_control_point_count 3
dcl_tessellator_domain domain_tri
dcl_input vDomain.xyz
dcl_input vicp[3][0].xyz
dcl_input vpc4.x
dcl_output_siv o0.xyzw, position
mul o0.xyz, vDomain.xyzx, vicp[1][0].xyzx
mov o0.w, vpc4.x
ret
