"""The codec of an archive alone, on one core. Usage: archives.py NAME INPUT OUTPUT"""

import sys
import zipfile

from isal import igzip, isal_zlib


def gztar(path):
    with igzip.open(path) as file:
        while file.read(1 << 20):
            pass


def unzip(path):
    zipfile.zlib, zipfile.crc32 = isal_zlib, isal_zlib.crc32
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            archive.read(member)


if __name__ == "__main__":
    {"gztar": gztar, "zip": unzip}[sys.argv[1]](sys.argv[2])
