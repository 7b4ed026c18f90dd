"""Sizes of files, as people read them."""


def byte_size(count: float) -> str:
    for unit in "bytes", "kB", "MB", "GB":
        if count < 999.95 or unit == "GB":
            break
        count /= 1000
    return f"{count:,.{0 if unit == 'bytes' else 1}f} {unit}"
