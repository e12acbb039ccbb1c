"""The real node in a ROS domain of the test's own, and a client to talk to it."""

import array
import itertools
import math
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path as File

import numpy as np
import rclpy
import yaml
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped
from map_msgs.msg import OccupancyGridUpdate
from nav_msgs.msg import OccupancyGrid, Path
from nav_msgs.srv import GetPlan
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import LaserScan, PointCloud2, PointField
from tf2_msgs.msg import TFMessage

ROOT = File(__file__).resolve().parents[2]
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
CELL = 0.05
_domains = itertools.count(os.getpid())


class Floor:
    """A map in metres, with its corner at the origin."""

    def __init__(self, width=10.0, height=6.0, walls=()):
        self.cells = np.zeros((round(height / CELL), round(width / CELL)), np.int8)
        for wall in walls:
            self.paint(wall)

    def paint(self, box, value=100):
        """Fills (left, bottom, right, top), and gives that as an update."""
        x0, y0, x1, y1 = (round(metres / CELL) for metres in box)
        self.cells[y0:y1, x0:x1] = value
        data = array.array("b", self.cells[y0:y1, x0:x1].tobytes())
        return OccupancyGridUpdate(x=x0, y=y0, width=x1 - x0, height=y1 - y0, data=data)

    def message(self):
        grid = OccupancyGrid(data=array.array("b", self.cells.tobytes()))
        grid.header.frame_id = "map"
        grid.info.height, grid.info.width = self.cells.shape
        grid.info.resolution = CELL
        return grid

    def clearance(self, path):
        """The least distance to an obstacle's square or the map's edge, sampled every 5 mm."""
        ends = points(path)
        dense = np.vstack([ends, *(ends[:-1] + (ends[1:] - ends[:-1]) * share for share in np.arange(0.1, 1, 0.1))])
        least = min(dense.min(), (np.array(self.cells.shape[::-1]) * CELL - dense).min())
        centres = (np.argwhere(self.cells != 0)[:, ::-1] + 0.5) * CELL
        for chunk in np.array_split(centres, len(centres) // 200 + 1) if len(centres) else []:
            gaps = np.maximum(np.abs(dense[:, None] - chunk) - CELL / 2, 0)
            least = min(least, np.sqrt((gaps**2).sum(axis=2).min()))
        return least

    def is_safe(self, path, radius=0.22):
        return bool(path.poses) and self.clearance(path) >= radius - 1e-6


def points(path):
    return np.array([(each.pose.position.x, each.pose.position.y) for each in path.poses])


def length(path):
    return np.linalg.norm(np.diff(points(path), axis=0), axis=1).sum()


def ends_at(path, x, y):
    return bool(path.poses) and np.allclose(points(path)[-1], (x, y))


def pose(x, y, yaw=0.0, frame="map"):
    stamped = PoseStamped()
    stamped.header.frame_id = frame
    stamped.pose.position.x, stamped.pose.position.y = float(x), float(y)
    stamped.pose.orientation.z, stamped.pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return stamped


def scan(ranges, frame="laser"):
    """Rays half a degree apart around straight ahead, stamped with "the latest"."""
    step = math.radians(0.5)
    message = LaserScan(angle_min=-step * (len(ranges) // 2), angle_increment=step, range_min=0.1, range_max=8.0)
    message.header.frame_id = frame
    message.ranges = [float(each) for each in ranges]
    return message


def blank_scan():
    """It marks and clears nothing, and needs no transform."""
    return scan([math.nan], frame="map")


def cloud(*xyz, frame="map"):
    fields = [PointField(name=name, offset=4 * i, datatype=PointField.FLOAT32, count=1) for i, name in enumerate("xyz")]
    message = PointCloud2(height=1, width=len(xyz), fields=fields, point_step=12, data=np.float32(xyz).tobytes())
    message.header.frame_id = frame
    return message


class Planner:
    """A process, with its output in a file."""

    def __init__(self, command, domain):
        self._log = tempfile.NamedTemporaryFile("w+")
        environment = {**os.environ, "ROS_DOMAIN_ID": str(domain)}
        self.process = subprocess.Popen(command, env=environment, stdout=self._log, stderr=subprocess.STDOUT)

    @property
    def log(self):
        return File(self._log.name).read_text(errors="replace")

    @property
    def memory_mb(self):
        return int(File(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        try:
            return self.process.wait(10)
        finally:
            self.process.kill()


class Graph:
    def __init__(self, domain=None):
        assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
        self.domain = domain or 1 + next(_domains) % 100
        self.context = rclpy.Context()
        rclpy.init(context=self.context, domain_id=self.domain)
        self.node = rclpy.create_node("tester", context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.executor.add_node(self.node)
        self.folder = tempfile.TemporaryDirectory()
        self.planners, self.publishers, self.clients = [], {}, {}

    def close(self):
        running = [planner for planner in self.planners if planner.process.poll() is None]
        codes = [planner.stop() for planner in running]
        self.node.destroy_node()
        self.context.try_shutdown()
        self.folder.cleanup()
        for planner in self.planners:
            if "PYTEST_CURRENT_TEST" in os.environ:
                print(planner.log[-4000:])
            assert "panicked" not in planner.log
        assert not any(codes)

    def run(self, *command):
        self.planners.append(Planner([str(part) for part in command], self.domain))
        return self.planners[-1]

    def write(self, contents):
        file = File(self.folder.name) / f"{len(os.listdir(self.folder.name))}.yaml"
        file.write_text(yaml.safe_dump(contents))
        return file

    def start(self, *arguments, **parameters):
        if parameters:
            arguments += ("--params-file", self.write({"/**": {"ros__parameters": parameters}}))
        planner = self.run(os.environ["WIDEBERTH_NODE"], "--ros-args", *arguments)
        self.until(lambda: "]: ready" in planner.log or planner.process.poll() is not None, 60)
        return planner

    def until(self, condition, seconds=20.0):
        """Spins until `condition` gives something true, and gives that."""
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            self.executor.spin_once(timeout_sec=0.01)
        return result

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, seconds + 20)

    def logged(self, text):
        self.until(lambda: text in self.planners[-1].log)

    def listen(self, topic, kind=Path, qos=LATCHED):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, qos)
        self.until(lambda: self.node.count_publishers(topic))
        return heard

    def latest(self, heard, condition):
        """Waits until the newest message meets the condition."""
        checked = 0

        def newest():
            nonlocal checked
            is_new, checked = len(heard) > checked, len(heard)
            return is_new and condition(heard[-1]) and heard[-1]

        return self.until(newest)

    def connect(self, topics, kind, qos=10):
        fresh = {
            topic: self.node.create_publisher(kind, topic, qos) for topic in topics if topic not in self.publishers
        }
        if fresh:
            self.publishers |= fresh
            self.until(lambda: all(publisher.get_subscription_count() for publisher in fresh.values()))
            # The subscriber learns of the match a moment after the publisher does.
            self.spin(0.2)

    def publish(self, topic, message, qos=10):
        self.connect([topic], type(message), qos)
        self.publishers[topic].publish(message)

    def keep_sending(self, topic, message):
        """As a sensor does, whenever this node spins."""
        publisher = self.node.create_publisher(type(message), topic, 10)
        self.node.create_timer(0.2, lambda: publisher.publish(message))

    def client(self, name, kind):
        if name not in self.clients:
            self.clients[name] = self.node.create_client(kind, name, qos_profile=QoSProfile(depth=2000))
            assert self.clients[name].wait_for_service(20), name
        return self.clients[name]

    def result(self, future, seconds=20.0):
        self.until(future.done, seconds)
        return future.result()

    def call(self, name, kind, **fields):
        return self.result(self.client(name, kind).call_async(kind.Request(**fields)))

    def set(self, name, value, node="wideberth"):
        parameter = Parameter(name, value=value).to_parameter_msg()
        return self.call(f"{node}/set_parameters", SetParameters, parameters=[parameter]).results[0]

    def get_plan(self, start, goal, name="get_plan"):
        return self.call(name, GetPlan, start=start, goal=goal).plan

    def initial_pose(self, x, y, topic="initialpose"):
        message = PoseWithCovarianceStamped(header=pose(x, y).header)
        message.pose.pose = pose(x, y).pose
        self.publish(topic, message)

    def transform(self, child, x, y, z=0.0, parent="map", stamp=None):
        link = TransformStamped(child_frame_id=child)
        link.header.frame_id, link.header.stamp = parent, stamp or self.node.get_clock().now().to_msg()
        shift = link.transform.translation
        shift.x, shift.y, shift.z = float(x), float(y), float(z)
        return link

    def place(self, child, x, y, static=False, prefix="", **more):
        message = TFMessage(transforms=[self.transform(child, x, y, **more)])
        self.publish(prefix + ("tf_static" if static else "tf"), message, LATCHED if static else 100)

    def with_goal(self, floor, start=(1, 3), goal=(9, 3), inputs=None, **parameters):
        """Starts the node, sends each of `inputs` on its topic, and waits for a safe path. Gives all paths."""
        self.start(**parameters)
        for topic, message in (inputs or {}).items():
            self.publish(topic, message, LATCHED)
        paths = self.listen("plan")
        self.publish("map", floor.message(), LATCHED)
        self.initial_pose(*start)
        self.publish("goal_pose", pose(*goal))
        self.latest(paths, floor.is_safe)
        return paths
