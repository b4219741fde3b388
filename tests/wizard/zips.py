import zipfile


class _NamedInBytes(zipfile.ZipInfo):
    def _encodeFilenameFlags(self):
        return self.filename.encode("latin-1"), 0


def zip_of(path, files):
    """A name in bytes is written as it is, without the flag for UTF-8, as Windows and macOS write theirs."""
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            member = _NamedInBytes(name.decode("latin-1")) if isinstance(name, bytes) else zipfile.ZipInfo(name)
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return path
