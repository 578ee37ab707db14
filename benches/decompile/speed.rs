//! Measures how long decompiling alone takes, and how many statements it writes.

mod shaders;

use cpu_time::ThreadTime;
use dxparity_decompiler::{Language, decompile};
use translator::Dxbc;

/// The least of three times in milliseconds, and the statements for each instruction.
fn measure(shader: &Dxbc, language: Language) -> Option<[f64; 2]> {
    let once = |_| {
        let start = ThreadTime::now();
        let statements = decompile(shader, language.into()).ok()?.statements;
        Some([
            start.elapsed().as_secs_f64() * 1e3,
            statements as f64 / shader.program.instructions.len() as f64,
        ])
    };
    (0..3).filter_map(once).min_by(|a, b| a[0].total_cmp(&b[0]))
}

/// What long shaders repeat. `N` stands for a number that changes.
const PARTS: [(&str, &str); 4] = [
    (
        "arithmetic",
        "mad r1, r0, cb0[N], v0\ndp3 r2.x, r1, r0\nmax r2.x, r2.x, r1.w\nmad r0, r1.yzwx, r2.xxxx, r0\n",
    ),
    (
        "samples, branches and loops",
        "mad r0, r0, cb0[N], v0\nsample r1, r0.xyxx, t0, s0\nlt r2.x, r1.x, r0.y\nif_nz r2.x\n\
         dp3 r2.y, r1, r1\nrsq r2.y, r2.y\nmad r0.xyz, r1, r2.yyyy, r0\nendif\nmov r2.z, l(0)\nloop\n\
         uge r2.w, r2.z, cb0[64].x\nbreakc_nz r2.w\nadd r0.w, r0.w, r1.w\niadd r2.z, r2.z, l(1)\nendloop\nmul r0, r0, r1\n",
    ),
    (
        "loads and stores",
        "ftou r2.x, r0.x\nld_structured r1, r2.x, l(0), u1\nmad r0, r1, cb0[N], r0\nstore_structured u1.xyzw, r2.x, l(0), r0\n",
    ),
    ("discards", "mad r0, r0, cb0[N], v0\nlt r2.x, r0.x, r0.y\ndiscard_nz r2.x\n"),
];

fn long_shader(part: &str, instructions: usize) -> Dxbc {
    let head = "ps_5_0\ndcl_constantbuffer cb0[65], immediateIndexed\ndcl_sampler s0, mode_default\n\
        dcl_resource_texture2d (float,float,float,float) t0\ndcl_uav_structured u1, 16\n\
        dcl_input_ps linear v0.xyzw\ndcl_output o0.xyzw\ndcl_temps 3\nmov r0, v0\n";
    let parts = (0..instructions / part.lines().count())
        .map(|nth| part.replace('N', &(nth % 64).to_string()));
    let listing = format!("{head}{}mov o0, r0\nret\n", String::from_iter(parts));
    Dxbc::parse(&translator::assemble(&listing).unwrap()).unwrap()
}

fn main() {
    println!(
        "| Shaders | Language | Written | Median ms | Longest ms | Median statements for each instruction |\n|---|---|---|---|---|---|"
    );
    for folder in ["field", "dxbc"] {
        let shaders = Vec::from_iter(
            shaders::of(folder).into_iter().flat_map(|(_, it)| [shaders::stripped(&it), it]),
        );
        for language in [Language::Hlsl, Language::Wgsl, Language::Glsl] {
            let all = Vec::from_iter(shaders.iter().filter_map(|it| measure(it, language)));
            let [times, ratios] = [0, 1].map(|at| {
                let mut column = Vec::from_iter(all.iter().map(|it| it[at]));
                column.sort_by(f64::total_cmp);
                column
            });
            let (count, middle) = (all.len(), all.len() / 2);
            println!(
                "| {folder} | {language} | {count} of {} | {:.2} | {:.0} | {:.2} |",
                shaders.len(),
                times[middle],
                times[count - 1],
                ratios[middle]
            );
        }
    }
    println!("\n| Milliseconds for | 500 instructions | 5,000 | 50,000 |\n|---|---|---|---|");
    for (name, part) in PARTS {
        let [short, middle, long] = [500, 5_000, 50_000]
            .map(|it| measure(&long_shader(part, it), Language::Hlsl).unwrap()[0]);
        println!("| {name} | {short:.1} | {middle:.0} | {long:.0} |");
    }
}
