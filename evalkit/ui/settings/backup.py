"""Backups, on the Settings page."""

import streamlit as st

from evalkit.ui.shell import errors_shown
from evalkit.ui.text import literal
from evalkit.workspace import backups
from evalkit.workspace.folder import OpenWorkspace


def backup_panel(ws: OpenWorkspace) -> None:
    if ws.read_only:
        st.caption("Backups cannot be made or restored from a read-only dashboard.")
        return
    st.caption(
        f"Everything is in one file in {literal(ws.path)}. A backup holds no keys. "
        "To restore a file from elsewhere, run `evalkit restore FILE`."
    )
    if st.button("Back up now", icon=":material/save:"):
        with errors_shown():
            st.success(f"Saved {literal(backups.backup(ws).name)}.")
    saved = backups.saved_backups(ws)
    if not saved:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Backup", saved, format_func=lambda path: path.stem, width=380)
        st.download_button("Download", chosen.read_bytes, chosen.name, icon=":material/download:")
        with st.popover("Restore", icon=":material/history:"):
            st.markdown(
                "This puts the workspace back for everyone who has it open. "
                "What it holds now is kept as a backup first."
            )
            restore = st.button("Restore this backup", type="primary")
    if restore:
        with errors_shown():
            backups.restore(ws, chosen)
            st.success(f"Restored {literal(chosen.name)}.")
