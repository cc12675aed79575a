//! A command's manual page, made from its flags.

use std::io::{self, Write};

use clap::Command;
use clap_mangen::Man;

/// Each subcommand gets a section, where `clap_mangen` would refer to a page of its own.
pub fn write(command: Command, output: &mut dyn Write) -> io::Result<()> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let page = Man::new(command.clone());
    page.render_title(output)?;
    page.render_name_section(output)?;
    page.render_synopsis_section(output)?;
    page.render_description_section(output)?;
    page.render_options_section(output)?;
    for subcommand in command.get_subcommands() {
        write_subcommand(subcommand, output)?;
    }
    page.render_version_section(output)
}

fn write_subcommand(command: &Command, output: &mut dyn Write) -> io::Result<()> {
    let (page, mut sections) = (Man::new(command.clone()), Vec::new());
    page.render_synopsis_section(&mut sections)?;
    page.render_description_section(&mut sections)?;
    page.render_options_section(&mut sections)?;
    let subsections = String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ");
    write!(
        output,
        ".SH \"COMMAND {}\"\n{subsections}",
        command.get_name()
    )
}
