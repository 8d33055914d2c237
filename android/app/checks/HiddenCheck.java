package checks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Resolves all that the shell's processes name of Android, on each API level: {@code HiddenCheck CLASSES SOURCES
 * LEVEL=JAR...}. The first jar is the one that they are compiled against. Hidden members change without notice, and
 * there is no list of them to keep: the code itself is read.
 */
public final class HiddenCheck {
    private static final Pattern IMPORT = Pattern.compile("import (static )?((?:android|com\\.android)\\.[\\w.]+);");
    private static final Pattern CONSTANT =
            Pattern.compile("\\b([A-Z]\\w*)((?:\\.\\w+)*)\\.([A-Z][A-Z0-9_]*)\\b(?!\\.)");

    private final Framework android;
    private final Set<String> faults;
    private final Set<String> resolved = new TreeSet<>();

    private HiddenCheck(Framework android, Set<String> faults) {
        this.android = android;
        this.faults = faults;
    }

    public static void main(String[] arguments) throws IOException {
        Map<String, ClassNode> classes = ApiCheck.readClasses(Path.of(arguments[0]));
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Path.of(arguments[1]))) {
            sources = files.filter(Files::isRegularFile).toList();
        }
        Set<String> faults = new TreeSet<>();
        Map<String, Object> compiledValues = new HashMap<>();
        for (String argument : List.of(arguments).subList(2, arguments.length)) {
            String[] parts = argument.split("=", 2);
            try (ZipFile jar = new ZipFile(parts[1])) {
                HiddenCheck check = new HiddenCheck(new Framework(Integer.parseInt(parts[0]), jar, classes), faults);
                classes.values().forEach(check::checkClass);
                for (Path source : sources) {
                    check.checkConstants(source, compiledValues);
                }
                System.out.println("API " + parts[0] + ": resolved " + check.resolved.size() + " classes and members");
            }
        }
        faults.forEach(System.err::println);
        System.exit(faults.isEmpty() ? 0 : 1);
    }

    private void checkClass(ClassNode type) {
        useType(type.name, type.superName);
        type.interfaces.forEach(name -> useType(type.name, name));
        checkImplemented(type);
        for (MethodNode method : type.methods) {
            method.tryCatchBlocks.forEach(block -> useType(type.name, block.type));
            Map<AbstractInsnNode, Integer> levels = ApiCheck.guaranteedLevels(method);
            Reflection reflection = new Reflection();
            for (AbstractInsnNode instruction : method.instructions) {
                Reflection.LookUp lookUp = reflection.follow(instruction);
                if (levels.getOrDefault(instruction, 0) <= android.level) {
                    checkInstruction(type.name, instruction);
                    checkLookUp(type.name, lookUp);
                }
            }
        }
    }

    /** A callback that has gained a method crashes its process when Android first calls that. */
    private void checkImplemented(ClassNode type) {
        for (ClassNode parent : android.lineage(type.name)) {
            for (MethodNode method : parent.methods) {
                String signature = method.name + method.desc;
                if (!isAbstract(type.access) && isAbstract(method.access)
                        && android.methods(type.name, signature).allMatch(found -> isAbstract(found.access))) {
                    faults.add(type.name + ": API " + android.level + " wants " + parent.name + "." + signature);
                }
            }
        }
    }

    private void checkInstruction(String user, AbstractInsnNode instruction) {
        if (instruction instanceof MethodInsnNode call && isAndroids(call.owner)) {
            boolean isStatic = call.getOpcode() == Opcodes.INVOKESTATIC;
            expect(user, call.owner + "." + call.name + call.desc, android.methods(call.owner, call.name + call.desc)
                    .anyMatch(method -> isUsable(method.access, isStatic)));
        } else if (instruction instanceof FieldInsnNode use && isAndroids(use.owner)) {
            boolean isStatic = use.getOpcode() == Opcodes.GETSTATIC || use.getOpcode() == Opcodes.PUTSTATIC;
            expect(user, use.owner + "." + use.name, android.field(use.owner, use.name)
                    .filter(field -> field.desc.equals(use.desc) && isUsable(field.access, isStatic)).isPresent());
        } else if (instruction instanceof TypeInsnNode type) {
            useType(user, type.desc);
        } else if (instruction instanceof LdcInsnNode constant && constant.cst instanceof Type type) {
            useType(user, type.getInternalName());
        }
    }

    private void checkLookUp(String user, Reflection.LookUp lookUp) {
        if (lookUp == null) {
            return;
        }
        if (lookUp.owner() == null) {
            faults.add(user + ": reflection that cannot be followed: give getMethod or getConstructor only literals");
        } else if (lookUp.signature() == null) {
            useType(user, lookUp.owner());
        } else {
            expect(user, lookUp.owner() + "." + lookUp.signature(), android.methods(lookUp.owner(), lookUp.signature())
                    .anyMatch(method -> (method.access & Opcodes.ACC_PUBLIC) != 0));
        }
    }

    /** The compiler copies a constant's value and drops its name, so flags are found in the source. */
    private void checkConstants(Path source, Map<String, Object> compiledValues) throws IOException {
        String user = source.getFileName().toString();
        String text = Files.readString(source);
        Map<String, String> imported = new HashMap<>();
        IMPORT.matcher(text).results().forEach(line -> {
            String name = line.group(2);
            if (line.group(1) != null) {
                faults.add(user + ": a static import hides a constant from this check: " + name);
            }
            imported.put(name.substring(name.lastIndexOf('.') + 1),
                    name.replaceAll("(?<=\\.[A-Z]\\w{0,99})\\.", "\\$").replace('.', '/'));
        });
        CONSTANT.matcher(text).results().filter(use -> imported.containsKey(use.group(1))).forEach(use -> {
            String owner = imported.get(use.group(1)) + use.group(2).replace('.', '$');
            String name = owner + "." + use.group(3);
            Optional<FieldNode> field = android.field(owner, use.group(3));
            expect(user, name, field.isPresent());
            field.ifPresent(found -> {
                if (!compiledValues.containsKey(name)) {
                    compiledValues.put(name, found.value);
                } else if (compiledValues.get(name) != null && !Objects.equals(compiledValues.get(name), found.value)) {
                    faults.add(user + ": API " + android.level + " has another value for " + name);
                }
            });
        });
    }

    private void useType(String user, String name) {
        if (name != null && isAndroids(name)) {
            expect(user, name, android.find(name) != null);
        }
    }

    private void expect(String user, String name, boolean isThere) {
        if (isThere) {
            resolved.add(name);
        } else {
            faults.add(user + ": API " + android.level + " has no " + name);
        }
    }

    private static boolean isAndroids(String name) {
        return name.startsWith("android/") || name.startsWith("com/android/");
    }

    private static boolean isUsable(int access, boolean isStatic) {
        return (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0
                && isStatic == ((access & Opcodes.ACC_STATIC) != 0);
    }

    private static boolean isAbstract(int access) {
        return (access & Opcodes.ACC_ABSTRACT) != 0;
    }
}
