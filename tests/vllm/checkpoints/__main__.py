import sys
from pathlib import Path

from tests.vllm.checkpoints import lingbot, ming, voxtral, wan

for name, module in {"lingbot": lingbot, "ming": ming, "voxtral": voxtral, "wan": wan}.items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    module.build(folder)
