use super::*;
use d3d11::Scalar;
use shaders::{Interface, Member, MemberAxis, MemberScalar, Resource, ResourceKind, Varying};

fn interface() -> Interface {
    let member = |name: &str, offset, scalar, axes: &[(u32, u32)]| Member {
        name: name.into(),
        offset,
        scalar,
        axes: axes.iter().map(|&(count, stride)| MemberAxis { count, stride }).collect(),
    };
    let resource = |name: &str, register: &str, kind, members| Resource {
        names: vec![name.into()],
        register: register.parse().unwrap(),
        count: 1,
        kind,
        members,
        components: None,
        samplers: Vec::new(),
        format: None,
    };
    let input = |semantic: &str, mask, scalar| Varying {
        name: None,
        semantic: semantic.parse().unwrap(),
        system: None,
        location: Some(1),
        mask,
        used: mask,
        scalar,
        interpolation: Default::default(),
    };
    let members = vec![
        member("count", 4, MemberScalar::Int, &[]),
        member("lights", 16, MemberScalar::Float, &[(2, 16), (3, 4)]),
        member("tint.a", 48, MemberScalar::Float, &[]),
    ];
    Interface {
        resources: vec![
            resource("Frame", "cb0", ResourceKind::Constants { size: 64 }, members),
            resource(
                "items",
                "t1",
                ResourceKind::Structured { stride: 12, counter: false },
                vec![
                    member("id", 0, MemberScalar::Uint, &[(2, 4)]),
                    member("weight", 8, MemberScalar::Float, &[]),
                ],
            ),
        ],
        inputs: vec![input("UV", 0b0011, Scalar::Float), input("ID", 0b1000, Scalar::Uint)],
        ..Interface::default()
    }
}

fn resolve(text: &str) -> Result<String, Error> {
    let words = text.parse::<Assignment>()?.resolve(&interface())?;
    let word = |(cell, bits): (Cell, u32)| match cell {
        Cell::Word(register, offset) => format!("{register}+{offset}={bits:x}"),
        Cell::Input(semantic, component) => format!("{semantic}.{component}={bits:x}"),
    };
    Ok(words.into_iter().map(word).collect::<Vec<_>>().join(" "))
}

#[test]
fn targets_and_numbers_resolve() {
    for (text, expected) in [
        (
            "cb0[2]=1.5,0x3f800000,7u,-3i",
            "cb0+32=3fc00000 cb0+36=3f800000 cb0+40=7 cb0+44=fffffffd",
        ),
        (" B0[1].wy = 2 , -0 ", "cb0+28=40000000 cb0+20=80000000"),
        ("cb0=-inf,NaN,1e-45,2.5f", "cb0+0=ff800000 cb0+4=7fc00000 cb0+8=1 cb0+12=40200000"),
        ("cb0[0]=2,2", "cb0+0=40000000 cb0+4=2"),
        ("count=-2", "cb0+4=fffffffe"),
        ("Frame.lights[1].z=1", "cb0+40=3f800000"),
        ("lights=0,0,0,1", "cb0+16=0 cb0+20=0 cb0+24=0 cb0+32=3f800000"),
        ("tint.a=1", "cb0+48=3f800000"),
        ("items[2]=1,2,3,4", "t1+24=1 t1+28=2 t1+32=40400000 t1+36=4"),
        ("v1=1,2,3,4", "UV0.0=3f800000 UV0.1=40000000 ID0.0=4"),
        ("uv.g=1", "UV0.1=3f800000"),
    ] {
        assert_eq!(resolve(text).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn mistakes_are_named() {
    for (text, expected) in [
        ("cb0[2]", "expected NAME=NUMBER"),
        ("cb0[2]=1,,2", "`` is not a number"),
        ("cb0[2]=1e39", "`1e39` is not a number"),
        ("cb0[2]=-1u", "`-1u` is not a number"),
        ("cb0[2]=0x100000000", "is not a number"),
        ("cb1[0]=1", "has only cb0 (Frame), t1 (items), v1 (UV0), v1 (ID0), count, lights, tint.a"),
        ("cb0[4096]=1", "the last element that can be set is 4095"),
        ("cb0[0].xy=1,2,3", "3 numbers are given, and it holds 2"),
        ("count=1.5", "number 1 does not fit its type, int"),
        ("items[0]=1.5", "number 1 does not fit its type, uint"),
        ("lights[2]=1", "no such element"),
        ("UV.z=1", "no such component"),
    ] {
        let message = resolve(text).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}
