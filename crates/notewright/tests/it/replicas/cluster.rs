//! PostgreSQL, servers and a load balancer, each a process of the test's own.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use notewright_store::Location;
use notewright_test_ehr::{TestEhr, Vendor};

use super::caller::Caller;
use crate::site::Site;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
pub const OPENING: &str = "Ambulates slowly around the ward and";
pub const PASSWORD: &str = "hunter2";

pub struct Cluster {
    pub servers: Vec<Mutex<Process>>,
    pub ports: [u16; 3],
    pub ehrs: [TestEhr; 2],
    postgres: Mutex<Process>,
    postgres_port: u16,
    balancer: (Option<Process>, u16),
    pub site: Site,
}

/// It ends with the test.
pub struct Process(pub Child, &'static str);

impl Cluster {
    /// With an empty database, and no server yet.
    pub fn new() -> Self {
        let (site, postgres_port) = (Site::empty(), free_port());
        std::fs::create_dir(site.path("model")).unwrap();
        notewright_model::tiny::write_checkpoint(site.path("model").as_ref(), &[" walks", " with", " cane"])
            .unwrap();
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out certificate.pem \
            -subj /CN=test -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1,DNS:notes.hospital.example";
        let script = format!(
            "openssl {request} && cat certificate.pem key.pem >both.pem && mkdir postgres && cp -p *.pem postgres"
        );
        assert!(
            Command::new("sh").args(["-c", &script]).current_dir(&site.0).output().unwrap().status.success()
        );
        let (postgres, ports) =
            (Mutex::new(start_postgres(&site, postgres_port)), [(); 3].map(|()| free_port()));
        let ehrs = [Vendor::Standard, Vendor::Epic].map(TestEhr::start);
        let cluster = Self {
            servers: Vec::new(),
            ports,
            ehrs,
            postgres,
            postgres_port,
            balancer: (None, free_port()),
            site,
        };
        let table = |ehr: &TestEhr| {
            let vendor = ehr.state().vendor.name();
            format!(
                "[[ehr]]\nfhir_url = '{}'\nclient_id = 'notes'\nvendor = '{vendor}'\ntimeout_seconds = 3\n",
                ehr.base
            )
        };
        let config = format!(
            "database = '{}'\npublic_url = 'https://127.0.0.1:{}'\ntls = {{ certificate = 'certificate.pem', key = 'key.pem' }}\n{}",
            cluster.url("postgres"),
            cluster.balancer.1,
            cluster.ehrs.iter().map(table).collect::<String>()
        );
        cluster.site.write("config.toml", &config);
        cluster
    }

    /// Patients 0 to 19 each have a note with their `marker`, and a sentence that all share.
    pub fn serving() -> Self {
        let mut cluster = Self::new();
        let row = |id| {
            format!(
                "{id},2021-03-04,Clinic,\"GAIT: {OPENING} walks with a cane.\nAPIARY: Well.\nPLAN: {}.\"\n",
                marker(id)
            )
        };
        let notes = format!("patient,date,type,text\n{}", (0..20).map(row).collect::<String>());
        cluster.run(&["import", &cluster.site.write("notes.csv", &notes)]);
        cluster.servers = (0..3).map(|number| Mutex::new(cluster.start_server(number))).collect();
        let mut config = std::fs::read_to_string(format!("{REPOSITORY}/deploy/haproxy.cfg")).unwrap();
        let addresses =
            (0..3).map(|it| (format!("10.0.0.1{}:8443", it + 1), format!("127.0.0.1:{}", cluster.ports[it])));
        for (usual, here) in addresses.chain([
            (" :443".into(), format!(" 127.0.0.1:{}", cluster.balancer.1)),
            ("maxconn 20000".into(), "maxconn 200".into()),
            ("/etc/haproxy/notes.pem".into(), cluster.site.path("both.pem")),
            ("/etc/haproxy/authority.pem".into(), cluster.site.path("certificate.pem")),
        ]) {
            assert!(config.contains(&usual), "{usual}");
            config = config.replace(&usual, &here);
        }
        let mut haproxy = Command::new("/usr/sbin/haproxy");
        haproxy.args(["-f", &cluster.site.write("haproxy.cfg", &config)]).stderr(Stdio::null());
        cluster.balancer.0 = Some(Process(haproxy.spawn().unwrap(), "KILL"));
        wait_until(|| TcpStream::connect(("127.0.0.1", cluster.balancer.1)).is_ok());
        (0..3).for_each(|number| wait_until(|| cluster.is_ready(number)));
        cluster
    }

    pub fn url(&self, database: &str) -> String {
        url(self.postgres_port, database)
    }

    pub fn location(&self) -> Location {
        Location { database: self.url("postgres").parse().ok(), ..self.site.workspace().into() }
    }

    /// A command on the database, which must succeed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        self.site.check(&[arguments, &["--config", &self.site.path("config.toml")]].concat(), 0)
    }

    /// Of the load balancer.
    pub fn caller(&self, token: &str) -> Caller {
        Caller::new(self.balancer.1, token, &self.site.path("certificate.pem"))
    }

    pub fn program(&self, name: &str) -> Caller {
        self.caller(self.run(&["token", "create", name]).trim())
    }

    pub fn is_ready(&self, server: usize) -> bool {
        self.caller("").at(self.ports[server]).attempt("GET /readyz", &().into()).0 == 200
    }

    pub fn start_server(&self, number: usize) -> Process {
        self.start_server_with(number, &["--model", &self.site.path("model")])
    }

    /// Each has a folder of its own, as on another computer. One that finds no database is started again.
    pub fn start_server_with(&self, number: usize, options: &[&str]) -> Process {
        let (site, mut started) = (&self.site, None);
        wait_until(|| {
            let mut command = site.command(env!("CARGO_BIN_EXE_notewright"));
            command
                .args(["serve", "--listen", &self.ports[number].to_string()])
                .args(options)
                .env_remove("NOTEWRIGHT_MODEL");
            command.args([
                "--config",
                &site.path("config.toml"),
                "--workspace",
                &site.path(&format!("cache{number}")),
            ]);
            let log = File::options().create(true).append(true).open(site.path("servers.log")).unwrap();
            let mut server = Process(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap(), "KILL");
            started = BufReader::new(server.0.stdout.take().unwrap()).lines().next().map(|_| server);
            started.is_some()
                && self.caller("").at(self.ports[number]).attempt("GET /healthz", &().into()).0 == 200
        });
        started.unwrap()
    }

    pub fn without_postgres(&self, signal: &str, meanwhile: impl FnOnce()) {
        let mut postgres = self.postgres.lock().unwrap();
        postgres.signal(signal);
        postgres.0.wait().unwrap();
        meanwhile();
        *postgres = start_postgres(&self.site, self.postgres_port);
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.site.path("servers.log")).unwrap()
    }
}

impl Process {
    pub fn signal(&self, name: &str) {
        Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.0.try_wait().unwrap().is_none() {
            self.signal(self.1);
            self.0.wait().unwrap();
        }
    }
}

pub fn marker(number: usize) -> String {
    format!("marker{number:02}x")
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120));
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn start_postgres(site: &Site, port: u16) -> Process {
    let mut command = Command::new(format!("{REPOSITORY}/.ci/postgres"));
    command.args([site.path("postgres"), port.to_string()]);
    command.args(["-l", "--ssl_cert_file=../certificate.pem", "--ssl_key_file=../key.pem"]);
    let postgres = Process(command.spawn().unwrap(), "QUIT");
    wait_until(|| {
        Command::new("psql").args([&url(port, "postgres"), "-c", "SELECT"]).output().unwrap().status.success()
    });
    postgres
}

fn url(port: u16, database: &str) -> String {
    format!("postgres://notewright:{PASSWORD}@127.0.0.1:{port}/{database}")
}

/// Below those that the system hands out, so that no connection takes it while its server is down.
fn free_port() -> u16 {
    std::iter::repeat_with(|| fastrand::u16(10_000..30_000))
        .find(|it| TcpListener::bind(("127.0.0.1", *it)).is_ok())
        .unwrap()
}
