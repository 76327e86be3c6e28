"""The baseline: a bare PySide6 window that flips a pack's idle frames on the pack's timing, and does nothing else.

Its argument is JSON: {"size": [w, h], "position": [x, y], "frames": [[file, [x, y, w, h], ms], ...]}
"""

import json
import sys

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap
from PySide6.QtWidgets import QApplication, QLabel

plan = json.loads(sys.argv[1])
application = QApplication(sys.argv[:1])
files = {file: QImage(file) for file in {file for file, _, _ in plan["frames"]}}
smoothly = Qt.AspectRatioMode.IgnoreAspectRatio, Qt.TransformationMode.SmoothTransformation
frames = [
    (QPixmap.fromImage(files[f].copy(*box).scaled(*plan["size"], *smoothly)), ms) for f, box, ms in plan["frames"]
]
del files

label = QLabel()
label.setWindowFlags(Qt.WindowType.Tool | Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint)
label.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
label.setGeometry(*plan["position"], *plan["size"])
timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)


def flip():
    frames.append(frames.pop(0))
    label.setPixmap(frames[-1][0])
    timer.start(frames[-1][1])


timer.timeout.connect(flip)
flip()
label.show()
application.exec()
